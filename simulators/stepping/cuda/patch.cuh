#pragma once

// Fusion for small 2-D grids, where the time goes to launches and to latency. A block keeps a
// square patch in shared memory, with a thread for each cell, and yields the middle of it.

#include <halogen/simulators/stepping/cuda/pass_arguments.cuh>

namespace halogen::detail::cuda {

template <class M>
inline constexpr bool has_medium = field_count<StoredMedium<M>> > 0;

/// What a cell's neighbours can read of it. An empty member would take room: nvcc honours
/// [[no_unique_address]] on the host only.
template <class M, bool = has_medium<M>>
struct Visible {
    typename M::Cell cell;
};

template <class M>
struct Visible<M, true> {
    typename M::Cell cell;
    StoredMedium<M> medium;
};

/// All that passes with a cell from one stage to the next.
template <class M, bool = Traits<M>::remembers>
struct Carried : Visible<M> {
    HALOGEN_FN typename M::Cell earlier() const { return {}; }
    template <int Stage>
    HALOGEN_FN void move_on() {}
};

template <class M>
struct Carried<M, true> : Visible<M> {
    typename M::Cell previous;
    typename M::Cell start;  ///< The cell when this step began: the next step's `previous`.

    HALOGEN_FN typename M::Cell earlier() const { return previous; }
    template <int Stage>
    HALOGEN_FN void move_on() {
        if constexpr (Stage == 0) start = this->cell;
        if constexpr (Stage == Traits<M>::stages - 1) previous = start;
    }
};

/// The fields that a fused pass stores.
template <class M>
inline constexpr FieldMask changed_fields = [] {
    FieldMask mask = 0;
    for (int stage = 0; stage < Traits<M>::stages; ++stage) mask |= Traits<M>::masks(stage).stored;
    return mask & ~Traits<M>::scratch;
}();

template <class M>
struct PatchArguments : PassArguments<M> {
    using Cell = typename M::Cell;

    int steps;
    Inputs<M> in;
    Arrays<Cell> out, out_previous;
    unsigned tiles_x = 1;

    explicit PatchArguments(const Launch& launch)
        : PassArguments<M>(launch),
          steps(launch.pass.fused_steps),
          in(launch),
          out(arrays_of<Cell>(launch.pass.fields.data(), &FieldBuffers::out)),
          out_previous(arrays_of<Cell>(launch.pass.fields.data(), &FieldBuffers::out_previous)) {}
};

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

template <class M, bool Maps>
struct PatchReader {
    static constexpr bool has_layers = false;

    const Visible<M>* centre;
    const Carried<M>& own;
    Coord position;
    const PatchArguments<M>& args;

    HALOGEN_FN const Visible<M>& at(Coord offset) const {
        return centre[offset.y * PatchShape<M>::side + offset.x];
    }
    HALOGEN_FN typename M::Cell cell(Coord offset) const {
        if (offset == Coord{}) return own.cell;
        int faces[2]{-1, -1};
        HALOGEN_UNROLL
        for (int axis = 0; axis < 2; ++axis) {
            const int by = offset[axis];
            if (Traits<M>::radius != 1 || by == 0 ||
                position[axis] + by != (by < 0 ? args.mirrors.low : args.mirrors.high)[axis])
                continue;
            faces[axis] = 2 * axis + (by < 0 ? 0 : 1);
            offset[axis] = 0;
        }
        typename M::Cell found = at(offset).cell;
        if constexpr (Maps) {
            HALOGEN_UNROLL
            for (int axis = 0; axis < 2; ++axis)
                for_each_slot<typename M::Cell>([&](auto slot) {
                    if (const int face = faces[axis]; face >= 0)
                        slot.of(found) =
                            args.maps.template ghost<decltype(slot)>(face, slot.of(found));
                });
        }
        return found;
    }
    HALOGEN_FN StoredMedium<M> medium(Coord offset) const { return at(offset).medium; }
    HALOGEN_FN typename M::Cell previous() const { return own.earlier(); }
};

/// `depth` is how far the cell is from the patch's edge; it is valid for so long.
template <class M, bool HasMarks, int Stage = 0>
__device__ __forceinline__ void patch_step(const PatchArguments<M>& args, Visible<M>* cells,
                                           Carried<M>& own, Coord p, int depth, bool yields,
                                           int step) {
    constexpr int side = PatchShape<M>::side;
    const int level = step * Traits<M>::stages + Stage;
    Visible<M>* centre = cells + level % 2 * side * side;
    *centre = own;
    __syncthreads();
    if (depth >= (level + 1) * Traits<M>::radius) {
        const Place place(args.spacetime, args.spacetime.wrapped(p), args.step + step);
        const auto updated =
            Update<M, Stage>::apply(args.model.template get<HasMarks>(), {}, place, PatchReader < M,
                                    HasMarks && takes_rules < M >> {centre, own, p, args});
        own.template move_on<Stage>();
        own.cell = updated;
        if constexpr (HasMarks)
            if (args.marked.may_have(member_in_launch(), p))
                args.marked.template apply<Stage, 1, 1>(
                    member_in_launch(), p, args.step + step, yields ? 1 : 0,
                    [&](int, int) -> auto& { return own.cell; });
    }
    if constexpr (Stage + 1 < Traits<M>::stages)
        patch_step<M, HasMarks, Stage + 1>(args, cells, own, p, depth, yields, step);
}

template <class M, bool HasMarks>
__global__ void __launch_bounds__(PatchShape<M>::side* PatchShape<M>::side)
    patch_kernel(const __grid_constant__ PatchArguments<M> args) {
    const int steps = args.steps;
    constexpr int side = PatchShape<M>::side;
    extern __shared__ __align__(16) char shared[];
    const int margin = steps * PatchShape<M>::reach, useful = side - 2 * margin;
    const int x = static_cast<int>(threadIdx.x), y = static_cast<int>(threadIdx.y);
    const Coord p =
        args.box.low + Coord{static_cast<int>(blockIdx.x % args.tiles_x) * useful + x - margin,
                             static_cast<int>(blockIdx.x / args.tiles_x) * useful + y - margin};
    const Strides& layout = args.in.layout;
    const Index index = member_index(layout, p);

    Carried<M> own{};
    if (args.cells.contains(p)) {
        own.cell = args.in.cell.template load<1, 0, Traits<M>::scratch>(layout, index);
        if constexpr (has_medium<M>) own.medium = args.in.medium.load(layout, index);
        if constexpr (Traits<M>::remembers) own.previous = args.in.previous.load(layout, index);
    }
    // Scratch is never loaded, so a ghost must be given its own.
    if constexpr (Traits<M>::scratch != 0) {
        typename M::Cell one[1][1]{{own.cell}};
        args.faces.template fill<2, Traits<M>::scratch, 0>(args.spacetime.inside, p, one);
        own.cell = one[0][0];
    }
    // The box's far edges count as the patch's, and a fixed ghost keeps the value that it has.
    const int depth = !args.spacetime.inside.contains(p)
                          ? -1
                          : min(min(min(x, side - 1 - x), min(y, side - 1 - y)),
                                min(args.box.high.x - p.x, args.box.high.y - p.y) - 1 + margin);
    auto* cells = reinterpret_cast<Visible<M>*>(shared) + y * side + x;
#pragma unroll 1
    for (int step = 0; step < steps; ++step)
        patch_step<M, HasMarks>(args, cells, own, p, depth, depth >= margin, step);

    if (depth < margin) return;
    args.out.store(changed_fields<M>, layout, index, own.cell);
    if constexpr (Traits<M>::remembers)
        args.out_previous.store(changed_fields<M>, layout, index, own.previous);
}

}  // namespace halogen::detail::cuda
