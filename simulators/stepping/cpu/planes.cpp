#include <vector>

#include <halogen/simulators/stepping/cpu/planes.hpp>

namespace halogen::detail::cpu {

std::byte* plane_buffer(std::size_t bytes) {
    struct alignas(64) Line {
        std::byte bytes[64];
    };
    thread_local std::vector<Line> lines;
    lines.resize(std::max(lines.size(), ceil_div(bytes, sizeof(Line))));
    return reinterpret_cast<std::byte*>(lines.data());
}

}  // namespace halogen::detail::cpu
