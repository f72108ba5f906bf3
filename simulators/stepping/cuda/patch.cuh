#pragma once

// Fusion for small 2-D grids, where the time goes to launches and to latency. A block keeps a
// square patch in shared memory, with a thread for each cell, and yields the middle of it.

#include <halogen/simulators/stepping/cuda/carried.cuh>

namespace halogen::detail::cuda {

template <class M>
struct PatchShape {
    using T = Traits<M>;
    static constexpr int side = 32;
    static constexpr int reach = T::radius * T::stages;
    /// The most; it takes any number up to that.
    static constexpr int steps =
        std::min(side / 4 / std::max(reach, 1), declared_max_fused_steps<M>());
    static constexpr int shared_bytes = sizeof(Visible<M>) * 2 * side * side;
    static constexpr bool suits =
        T::dims == 2 && T::layered == 0 && steps * T::stages >= 2 && sizeof(Visible<M>) <= 48;
};

template <class M>
struct PatchReader {
    static constexpr bool has_layers = false;

    const Visible<M>* centre;
    const Carried<M>& own;
    Coord position;
    const Box& mirrors;

    HALOGEN_FN const Visible<M>& at(Coord offset) const {
        return centre[offset.y * PatchShape<M>::side + offset.x];
    }
    HALOGEN_FN typename M::Cell cell(Coord offset) const {
        if (offset == Coord{}) return own.cell;
        if constexpr (Traits<M>::radius == 1) {
            const Coord p = position + offset;
            if (offset.x != 0 && p.x == (offset.x < 0 ? mirrors.low.x : mirrors.high.x))
                offset.x = 0;
            if (offset.y != 0 && p.y == (offset.y < 0 ? mirrors.low.y : mirrors.high.y))
                offset.y = 0;
        }
        return at(offset).cell;
    }
    HALOGEN_FN MediumOf<M> medium(Coord offset) const { return at(offset).medium; }
    HALOGEN_FN typename M::Cell previous() const { return own.earlier(); }
};

/// `depth` is how far the cell is from the patch's edge; it is valid for so long.
template <class M, bool HasMarks, int Stage = 0>
__device__ __forceinline__ void patch_step(const FusedJob<M>& job, Visible<M>* cells,
                                           Carried<M>& own, Coord p, int depth, bool yields,
                                           int step) {
    constexpr int side = PatchShape<M>::side;
    const int level = step * Traits<M>::stages + Stage;
    Visible<M>* centre = cells + level % 2 * side * side;
    *centre = own;
    __syncthreads();
    if (depth >= (level + 1) * Traits<M>::radius) {
        const auto updated =
            job.template updated<Stage>(p, step, PatchReader<M>{centre, own, p, job.mirrors});
        own.template move_on<Stage>();
        own.cell = updated;
        if constexpr (HasMarks)
            if (job.marked.may_have(p))
                job.marked.template apply<Stage, 1, 1>(p, job.step + step, yields ? 1 : 0,
                                                       [&](int, int) -> auto& { return own.cell; });
    }
    if constexpr (Stage + 1 < Traits<M>::stages)
        patch_step<M, HasMarks, Stage + 1>(job, cells, own, p, depth, yields, step);
}

template <class M, bool HasMarks>
__global__ void __launch_bounds__(PatchShape<M>::side* PatchShape<M>::side)
    patch_kernel(const __grid_constant__ FusedJob<M> job) {
    const int steps = job.steps;
    constexpr int side = PatchShape<M>::side;
    extern __shared__ __align__(16) char shared[];
    const int margin = steps * PatchShape<M>::reach, useful = side - 2 * margin;
    const int x = static_cast<int>(threadIdx.x), y = static_cast<int>(threadIdx.y);
    const Coord p =
        job.box.low + Coord{static_cast<int>(blockIdx.x % job.tiles_x) * useful + x - margin,
                            static_cast<int>(blockIdx.x / job.tiles_x) * useful + y - margin};
    const Strides& layout = job.in.layout;
    const Index index = layout.index(p);

    Carried<M> own{};
    if (job.cells.contains(p)) {
        own.cell = job.in.cell.template load<1, 0, Traits<M>::scratch>(layout, index);
        if constexpr (has_medium<M>) own.medium = job.in.medium.load(layout, index);
        if constexpr (Traits<M>::remembers) own.previous = job.in.previous.load(layout, index);
    }
    job.fill_scratch(p, own.cell);
    // The box's far edges count as the patch's, and a fixed ghost keeps the value that it has.
    const int depth = job.is_ghost(p)
                          ? -1
                          : min(min(min(x, side - 1 - x), min(y, side - 1 - y)),
                                min(job.box.high.x - p.x, job.box.high.y - p.y) - 1 + margin);
    auto* cells = reinterpret_cast<Visible<M>*>(shared) + y * side + x;
#pragma unroll 1
    for (int step = 0; step < steps; ++step)
        patch_step<M, HasMarks>(job, cells, own, p, depth, depth >= margin, step);

    if (depth < margin) return;
    job.out.store(changed_fields<M>, layout, index, own.cell);
    if constexpr (Traits<M>::remembers)
        job.out_previous.store(changed_fields<M>, layout, index, own.previous);
}

}  // namespace halogen::detail::cuda
