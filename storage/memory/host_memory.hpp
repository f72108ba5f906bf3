#pragma once

#include <optional>
#include <string>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/storage/memory/space.hpp>

namespace halogen::detail {

/// The bytes of host memory that this process may use, together with the rest of its job. `root` is
/// the folder that holds /proc and /sys.
Index host_memory_limit(const std::string& root = "");

/// A limit that `ulimit` sets on this process alone.
struct ProcessLimit {
    const char* name;  ///< "address space (ulimit -v)"
    std::size_t bytes, left;
};

/// Of the limits that apply to memory in `space`, the one that is closest to being reached.
std::optional<ProcessLimit> tightest_process_limit(Space space);

}  // namespace halogen::detail
