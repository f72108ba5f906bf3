#include <fmt/format.h>

#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen {

#if HALOGEN_HAS_CUDA

namespace {

struct DeviceQuery {
    cudaError_t status = cudaSuccess;
    int count = 0;
};

// CUDA settles which devices a process sees at its first call.
const DeviceQuery& device_query() noexcept {
    static const DeviceQuery once = [] {
        int count = 0;
        const cudaError_t status = cudaGetDeviceCount(&count);
        detail::ignore_cuda(status);
        return DeviceQuery{status, status == cudaSuccess ? count : 0};
    }();
    return once;
}

// CUDA has one status for a missing driver and an old one.
bool lacks_driver() {
    return device_query().status == cudaErrorInsufficientDriver && driver_version() == 0;
}

std::string version_text(int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string why_no_device() {
    const cudaError_t status = device_query().status;
    if (lacks_driver()) return "no NVIDIA driver is installed";
    if (status == cudaErrorInsufficientDriver)
        return fmt::format("the NVIDIA driver is for CUDA {}, too old for this program's {}",
                           version_text(driver_version()), version_text(runtime_version()));
    return fmt::format("CUDA finds none ({}: {})", cudaGetErrorName(status),
                       cudaGetErrorString(status));
}

void check_index(int device) {
    detail::require_device("choosing a device");
    if (device < 0 || device >= device_count())
        throw NoDevice(fmt::format("there is no GPU {}: the visible ones are 0 to {}", device,
                                   device_count() - 1));
}

}  // namespace

int device_count() noexcept { return device_query().count; }

std::string detail::device_fault() {
    const cudaError_t status = device_query().status;
    if (status == cudaSuccess || status == cudaErrorNoDevice || lacks_driver()) return "";
    return why_no_device();
}

int driver_version() noexcept {
    int version = 0;
    detail::ignore_cuda(cudaDriverGetVersion(&version));
    return version;
}

// The runtime is linked statically, and cudaRuntimeGetVersion may fail without a driver.
int runtime_version() noexcept { return CUDART_VERSION; }

DeviceInfo device_info(int device) {
    check_index(device);
    cudaDeviceProp p{};
    HALOGEN_CUDA_CHECK(cudaGetDeviceProperties(&p, device));
    return {.name = p.name,
            .compute_major = p.major,
            .compute_minor = p.minor,
            .multiprocessors = p.multiProcessorCount,
            .warp_size = p.warpSize,
            .max_threads_per_block = p.maxThreadsPerBlock,
            .max_threads_per_multiprocessor = p.maxThreadsPerMultiProcessor,
            .max_block_size = std::to_array(p.maxThreadsDim),
            .max_grid_size = std::to_array(p.maxGridSize),
            .shared_memory_per_block = p.sharedMemPerBlock,
            .shared_memory_per_block_opt_in = p.sharedMemPerBlockOptin,
            .shared_memory_per_multiprocessor = p.sharedMemPerMultiprocessor,
            .l2_bytes = static_cast<std::size_t>(p.l2CacheSize),
            .total_memory = p.totalGlobalMem,
            .unified_addressing = p.unifiedAddressing != 0};
}

DeviceMemory device_memory() {
    detail::require_device("measuring device memory");
    DeviceMemory memory;
    HALOGEN_CUDA_CHECK(cudaMemGetInfo(&memory.free, &memory.total));
    return memory;
}

int current_device() {
    detail::require_device("asking for the current device");
    int device = 0;
    HALOGEN_CUDA_CHECK(cudaGetDevice(&device));
    return device;
}

void set_current_device(int device) {
    check_index(device);
    HALOGEN_CUDA_CHECK(cudaSetDevice(device));
}

ScopedDevice::~ScopedDevice() {
    int now = previous_;
    detail::ignore_cuda(cudaGetDevice(&now));
    if (now != previous_) detail::ignore_cuda(cudaSetDevice(previous_));
}

#else

namespace {

std::string why_no_device() { return "this build of Halogen has no CUDA"; }

}  // namespace

int device_count() noexcept { return 0; }
std::string detail::device_fault() { return ""; }
int driver_version() noexcept { return 0; }
int runtime_version() noexcept { return 0; }
DeviceInfo device_info(int) { detail::throw_no_device("choosing a device"); }
DeviceMemory device_memory() { detail::throw_no_device("measuring device memory"); }
int current_device() { detail::throw_no_device("asking for the current device"); }
void set_current_device(int) { detail::throw_no_device("choosing a device"); }
ScopedDevice::~ScopedDevice() = default;

#endif

ScopedDevice::ScopedDevice(int device) : previous_(current_device()) { set_current_device(device); }

void detail::throw_no_device(const char* what) {
    throw NoDevice(fmt::format("{} needs a GPU, and {}", what, why_no_device()));
}

}  // namespace halogen
