#pragma once

// The Python package compiles a model's kernels in parts, all at the same time. Each part describes
// every kernel, and fills in the functions that fall to it. A C++ model is compiled whole.

namespace halogen::detail::cuda {

inline constexpr int part_count = 3, whole_model = -1;

/// Whether something with that number falls to a part.
constexpr bool falls_to(int part, int number) {
    return part == whole_model || number % part_count == part;
}

}  // namespace halogen::detail::cuda
