#pragma once

#include <cstddef>

namespace halogen {

/// Where memory lies.
enum class Space {
    host,     ///< Ordinary, pageable memory.
    pinned,   ///< Page-locked, and mapped for kernels too. Ordinary memory where there is no GPU.
    device,   ///< The current GPU's memory.
    managed,  ///< Moves between host and GPU on demand.
};

/// Every allocation and every block of a pool starts at a multiple of this many bytes.
inline constexpr std::size_t memory_alignment = 256;

namespace detail {

constexpr bool needs_device(Space space) {
    return space == Space::device || space == Space::managed;
}

constexpr const char* space_name(Space space) {
    constexpr const char* names[] = {"host", "pinned", "device", "managed"};
    return names[static_cast<int>(space)];
}

}  // namespace detail
}  // namespace halogen
