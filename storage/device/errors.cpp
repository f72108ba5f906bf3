#include <iterator>
#include <string_view>

#include <fmt/format.h>

#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/errors.hpp>

namespace halogen {
namespace {

std::string bytes_text(std::size_t bytes) {
    constexpr const char* units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024) return fmt::format("{} bytes", bytes);
    double amount = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < std::size(units); ++unit) amount /= 1024;
    return fmt::format("{:.1f} {} ({} bytes)", amount, units[unit], bytes);
}

}  // namespace

OutOfMemory::OutOfMemory(Space space, std::size_t requested, std::size_t available,
                         const std::string& limit)
    : Error(fmt::format("out of {} memory: asked for {} with {} free{}", detail::space_name(space),
                        bytes_text(requested), bytes_text(available), limit)),
      space_(space),
      requested_(requested),
      available_(available) {}

#if HALOGEN_HAS_CUDA
void detail::throw_cuda_error(cudaError_t status, const char* call, const char* file, int line) {
    ignore_cuda(status);
    const std::string_view path = file;
    const std::string message =
        fmt::format("{} failed at {}:{} with {}: {}", call, path.substr(path.rfind('/') + 1), line,
                    cudaGetErrorName(status), cudaGetErrorString(status));
    if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver)
        throw NoDevice(message);
    throw CudaError(status, message);
}
#endif

}  // namespace halogen
