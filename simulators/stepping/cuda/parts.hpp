#pragma once

// The Python package compiles a model's kernels in parts, all at the same time. Each part describes
// every kernel, and fills in the functions that fall to it. A C++ model is compiled whole.

namespace halogen::detail::cuda {

template <int Index, int Count>
struct CompiledPart {
    /// Whether something with that number falls to this part.
    static constexpr bool has(int number) { return number % Count == Index; }
};

using WholeModel = CompiledPart<0, 1>;

}  // namespace halogen::detail::cuda
