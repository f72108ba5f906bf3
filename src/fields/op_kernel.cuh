#pragma once

// The one kernel that runs small operations. A .cu file includes it and instantiates its own.

#include <halogen/fields/memory/ops.hpp>
#include <halogen/storage/cuda_check.hpp>

namespace halogen::detail {

/// The threads of a block, unless the operation asks for another number.
template <class Op>
inline constexpr unsigned block_threads = 128;

template <class Op>
__global__ void __launch_bounds__(block_threads<Op>)
    index_kernel(const __grid_constant__ Op op, Index count) {
    __builtin_assume(threadIdx.x < block_threads<Op>);
    const Index i = Index{blockIdx.x} * block_threads<Op> + threadIdx.x;
    if (i < count) op(i);
}

template <class Op>
void run_on_device(const Op& op, Index count, const Stream& stream) {
    const auto blocks = static_cast<unsigned>(ceil_div<Index>(count, block_threads<Op>));
    index_kernel<<<blocks, block_threads<Op>, 0, stream>>>(op, count);
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

}  // namespace halogen::detail
