#pragma once

#include <halogen/simulators/stepping/cuda/fused.cuh>
#include <halogen/simulators/stepping/cuda/heavy.cuh>
#include <halogen/simulators/stepping/cuda/occupancy.hpp>
#include <halogen/simulators/stepping/cuda/patch.cuh>

namespace halogen::detail::cuda {

/// Tiles drift apart as they travel, and then no longer find each other's margins in L2.
template <int Dims>
inline constexpr int longest_chunk = Dims == 3 ? 128 : 512;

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
        job.chunk = best_chunk(Index{job.tiles_x} * job.tiles_y, slices, longest_chunk<S::dims>,
                               S::warm_up, capacity);
        job.tiles = job.tiles_x * job.tiles_y * ceil_div(slices, job.chunk);
        fused_kernel<M, Which>
            <<<job.tiles, dim3(32, S::warps), SharedMemory<S>::bytes, launch.stream>>>(job);
        HALOGEN_CUDA_CHECK(cudaGetLastError());
    }
};

template <class S>
struct Heavy {
    static inline int capacity = 0;

    static bool prepare() {
        capacity = resident_blocks(reinterpret_cast<const void*>(&heavy_kernel<S>), 32 * S::warps,
                                   2 * S::sheet_bytes);
        return capacity > 0;
    }

    static void run(const Launch& launch) {
        const Box& box = launch.box;
        HeavyJob<typename S::Model, S::layered> job(launch);
        job.left = aligned_x<S::align>(launch.layout, box.low.x);
        job.tiles_x = ceil_div(box.high.x - job.left, S::tile.width);
        job.tiles_y = S::travel == 2 ? ceil_div(box.size().y, S::tile.height) : 1;
        const int slices = box.size()[S::travel];
        job.chunk = best_chunk(Index{job.tiles_x} * job.tiles_y, slices,
                               longest_chunk<S::travel + 1>, S::tile.warm_up, capacity);
        heavy_kernel<S><<<job.tiles_x * job.tiles_y * ceil_div(slices, job.chunk),
                          dim3(32, S::warps), 2 * S::sheet_bytes, launch.stream>>>(job);
        HALOGEN_CUDA_CHECK(cudaGetLastError());
    }
};

#pragma GCC visibility pop

template <class M, int Which = 0>
void add_heavy(std::vector<FusedKernel>& kernels) {
    if constexpr (Which < HeavyTilings<M, false>::list.size()) {
        if constexpr (HeavyTilings<M, false>::list[Which].steps > 0) {
            using S = HeavyShape<M, Which, false>;
            FusedKernel kernel{S::steps,
                               {S::tile.width, S::travel == 2 ? S::tile.height : 0, 0},
                               &Heavy<S>::prepare,
                               &Heavy<S>::run};
            kernel.is_heavy = true;
            if constexpr (Traits<M>::layered != 0) {
                using Near = Heavy<HeavyShape<M, Which, true>>;
                kernel.prepare = [] { return Heavy<S>::prepare() && Near::prepare(); };
                kernel.run_in_layers = &Near::run;
            }
            kernels.push_back(kernel);
        }
        add_heavy<M, Which + 1>(kernels);
    }
}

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

template <class M>
const char* why_not_fused() {
    if (declared_max_fused_steps<M>() < (Traits<M>::stages > 1 ? 1 : 2))
        return "the model's max_fused_steps forbids it";
    if (!DeclaresReads<M> && slot_count<typename M::Cell> > 2)
        return "the model declares no 'reads', and its whole cells do not fit the GPU's registers";
    return "the model reads too many numbers, or too far, for the GPU's registers";
}

template <class M, int... Stage>
Kernels kernels(std::integer_sequence<int, Stage...> /*stages*/) {
    Kernels all{{&sweep<Update<M, Stage>>...}};
    if constexpr (Traits<M>::layered != 0)
        all.stages_in_layers = {&sweep<InLayers<Update<M, Stage>>>...};
    if constexpr (HasBoundary<M>) all.ghosts = &ghosts<M>;
    if constexpr (HeavyTilings<M, false>::list[0].steps > 0)
        add_heavy<M>(all.fused);
    else
        add_fused<M>(all.fused);
    all.why_not_fused = why_not_fused<M>();
    if constexpr (PatchShape<M>::suits)
        all.fused.push_back({PatchShape<M>::steps, {}, &Patch<M>::prepare, &Patch<M>::run, true});
    return all;
}

}  // namespace halogen::detail::cuda
