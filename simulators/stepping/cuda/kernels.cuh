#pragma once

#include <halogen/simulators/stepping/cuda/fused.cuh>
#include <halogen/simulators/stepping/cuda/occupancy.hpp>
#include <halogen/simulators/stepping/cuda/patch.cuh>

namespace halogen::detail::cuda {

// Each shared object has its own `capacity`, as it has its own ModelType.
#pragma GCC visibility push(hidden)

template <class M, int Which>
struct Fused {
    using S = FusedShape<M, Which>;

    /// How many tiles the current device runs at once.
    static inline int capacity = 0;

    static bool prepare() {
        capacity = resident_blocks(reinterpret_cast<const void*>(&fused_kernel<M, Which>),
                                   32 * S::warps, SharedMemory<S>::bytes);
        return capacity > 0;
    }

    static void run(const Launch& launch) {
        const Box& box = launch.box;
        FusedJob<M> job(launch);
        job.tiles_x = ceil_div(box.high.x - aligned_x<S::V>(launch.layout, box.low.x), S::useful_x);
        job.tiles_y = S::dims == 3 ? ceil_div(box.size().y, S::useful_y) : 1;
        const int slices = box.size()[S::travel];
        // Tiles drift apart as they travel, and then no longer find each other's margins in L2.
        constexpr int longest = S::dims == 3 ? 128 : 512;
        job.chunk =
            best_chunk(Index{job.tiles_x} * job.tiles_y, slices, longest, S::warm_up, capacity);
        job.tiles = job.tiles_x * job.tiles_y * ceil_div(slices, job.chunk);
        fused_kernel<M, Which>
            <<<job.tiles, dim3(32, S::warps), SharedMemory<S>::bytes, launch.stream>>>(job);
        HALOGEN_CUDA_CHECK(cudaGetLastError());
    }
};

#pragma GCC visibility pop

template <class M>
struct Patch {
    using S = PatchShape<M>;

    static bool prepare() {
        return resident_blocks(reinterpret_cast<const void*>(&patch_kernel<M>), S::side * S::side,
                               S::shared_bytes) > 0;
    }

    static void run(const Launch& launch) {
        const int useful = S::side - 2 * launch.pass.reach;
        FusedJob<M> job(launch);
        job.tiles_x = ceil_div(launch.box.size().x, useful);
        patch_kernel<M>
            <<<job.tiles_x * ceil_div(launch.box.size().y, useful), dim3(S::side, S::side),
               S::shared_bytes, launch.stream>>>(job, launch.pass.fused_steps);
        HALOGEN_CUDA_CHECK(cudaGetLastError());
    }
};

template <class M, int Which = 0>
void add_fused(std::vector<FusedKernel>& kernels) {
    if constexpr (Which < Tilings<M>::list.size()) {
        if constexpr (Tilings<M>::list[Which].steps > 0) {
            using S = FusedShape<M, Which>;
            kernels.push_back({S::steps,
                               {S::useful_x, S::dims == 3 ? S::useful_y : 0, 0},
                               &Fused<M, Which>::prepare,
                               &Fused<M, Which>::run});
        }
        add_fused<M, Which + 1>(kernels);
    }
}

template <class M, int... Stage>
Kernels kernels(std::integer_sequence<int, Stage...> /*stages*/) {
    Kernels all{{&sweep<Update<M, Stage>>...}, nullptr, {}};
    if constexpr (HasBoundary<M>) all.ghosts = &ghosts<M>;
    add_fused<M>(all.fused);
    if constexpr (PatchShape<M>::suits)
        all.fused.push_back({PatchShape<M>::steps, {}, &Patch<M>::prepare, &Patch<M>::run, true});
    return all;
}

}  // namespace halogen::detail::cuda
