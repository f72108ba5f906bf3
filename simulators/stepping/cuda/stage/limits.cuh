#pragma once

// The least `stable_dt` of the cells that a kernel meets.

#include <halogen/simulators/model/arguments.hpp>
#include <halogen/storage/cuda_check.hpp>

namespace halogen::detail::cuda {

/// Whether its results are those of which `stable_dt` is taken.
template <class Op>
constexpr bool gives_limits() {
    if constexpr (Op::is_update)
        return HasStableDt<typename Op::Model> &&
               Op::stage + 1 == Traits<typename Op::Model>::stages;
    return false;
}

/// All threads of the block must call it.
__device__ __forceinline__ void offer_limit(Index key, Index* least) {
    if (least == nullptr) return;
    const unsigned thread = threadIdx.x + threadIdx.y * blockDim.x, lane = thread % 32;
    const unsigned lanes = min(blockDim.x * blockDim.y - (thread - lane), 32U);
    for (unsigned apart = 16; apart > 0; apart /= 2) {
        const Index other = __shfl_down_sync(~0U >> (32 - lanes), key, apart);
        if (lane + apart < lanes) key = std::min(key, other);
    }
    // Few warps find a new least, so few wait for each other.
    if (lane == 0 && key < __ldcg(least)) atomicMin(reinterpret_cast<long long*>(least), key);
}

template <class M>
__device__ __forceinline__ bool is_halted(const Spacetime& spacetime) {
    if constexpr (HasStableDt<M>) return spacetime.chosen != nullptr && spacetime.chosen->is_halted;
    return false;
}

/// A block takes some cells of a row.
template <class M>
__global__ void limits_kernel(const __grid_constant__ Limits<M> work, Box runs, int run) {
    if (is_halted<M>(work.spacetime)) return;
    Coord cell = position_in(runs, blockIdx.x);
    const int first = work.box.low.x + cell.x * run, end = min(first + run, work.box.high.x);
    Index least = no_limit;
#pragma unroll 4
    for (cell.x = first + static_cast<int>(threadIdx.x); cell.x < end;
         cell.x += static_cast<int>(blockDim.x))
        least = std::min(least, work.key(work.model.get(), cell, work.in.layout.index(cell)));
    offer_limit(least, work.least);
}

template <class M>
void limits(const Launch& launch) {
    constexpr int threads = 128, run = 8 * threads;
    const Box runs = with_range(launch.box, 0, 0, ceil_div(launch.box.size().x, run));
    limits_kernel<M><<<static_cast<unsigned>(runs.count()), threads, 0, launch.stream>>>(
        Limits<M>(launch), runs, run);
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

}  // namespace halogen::detail::cuda
