#pragma once

// What the fused kernels hold of a cell, and are given.

#include <halogen/simulators/stepping/cuda/fixed_faces.cuh>
#include <halogen/simulators/stepping/cuda/marked.cuh>

namespace halogen::detail::cuda {

template <class M>
inline constexpr bool has_medium = field_count<MediumOf<M>> > 0;

/// What a cell's neighbours can read of it. An empty member would take room: nvcc honours
/// [[no_unique_address]] on the host only.
template <class M, bool = has_medium<M>>
struct Visible {
    typename M::Cell cell;
};

template <class M>
struct Visible<M, true> {
    typename M::Cell cell;
    MediumOf<M> medium;
};

/// All that passes with a cell from one stage to the next. It has no member that goes unused, since
/// nvcc keeps a window of more than 8 KB out of registers, live or not.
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

/// Sets `to` to `from` if `wanted`, without a branch.
template <class T>
HALOGEN_FN void copy_if(bool wanted, T& to, const T& from) {
    for_each_slot<T>([&](auto slot) {
        const auto kept = slot.of(to), copied = slot.of(from);
        slot.of(to) = wanted ? copied : kept;
    });
}

/// The fields that a fused pass stores.
template <class M>
inline constexpr FieldMask changed_fields = [] {
    FieldMask mask = 0;
    for (int stage = 0; stage < Traits<M>::stages; ++stage) mask |= Traits<M>::masks(stage).stored;
    return mask & ~Traits<M>::scratch;
}();

template <class M>
struct FusedJob {
    using Cell = typename M::Cell;

    BytesOf<M> model;
    Spacetime spacetime;
    Index step;
    int steps;
    Box box, cells;
    Box mirrors;  ///< The layers of ghosts that mirror, or else places that no cell has.
    bool has_mirrors;
    FixedFaces faces;
    Marked<M> marked;
    Inputs<M> in;
    Arrays<Cell> out, out_previous;
    unsigned tiles_x = 1, tiles_y = 1, tiles = 1;
    int chunk = 1;  ///< The slices that one tile yields.

    explicit FusedJob(const Launch& launch)
        : model(launch.model),
          spacetime(launch.spacetime),
          step(launch.pass.step),
          steps(launch.pass.fused_steps),
          box(launch.box),
          cells(launch.cells),
          has_mirrors(launch.mirrors != 0),
          faces(launch.boundaries),
          marked(launch),
          in(launch),
          out(arrays_of<Cell>(launch.pass.fields.data(), &FieldBuffers::out)),
          out_previous(arrays_of<Cell>(launch.pass.fields.data(), &FieldBuffers::out_previous)) {
        constexpr int nowhere = std::numeric_limits<int>::min();
        for (int axis = 0; axis < 3; ++axis)
            mirrors = with_range(
                mirrors, axis, has_field(launch.mirrors, 2 * axis) ? -1 : nowhere,
                has_field(launch.mirrors, 2 * axis + 1) ? spacetime.geometry.size[axis] : nowhere);
    }

    HALOGEN_FN bool is_ghost(Coord p) const {
        bool ghost = false;
        HALOGEN_UNROLL
        for (int axis = 0; axis < Traits<M>::dims; ++axis)
            ghost |=
                (p[axis] < spacetime.inside.low[axis]) | (p[axis] >= spacetime.inside.high[axis]);
        return ghost;
    }

    /// Scratch is never loaded, so a ghost must be given its own.
    HALOGEN_FN void fill_scratch(Coord p, Cell& cell) const {
        if constexpr (Traits<M>::scratch != 0)
            faces.fill<Traits<M>::dims, Traits<M>::scratch>(spacetime.inside, p, cell);
    }

    /// The cell at `p` after a stage of the `steps_done`-th step.
    template <int Stage, class Reader>
    HALOGEN_FN Cell updated(Coord p, int steps_done, const Reader& reader) const {
        return Update<M, Stage>::apply(
            model.get(), {}, Place(spacetime, spacetime.wrapped(p), step + steps_done), reader);
    }
};

}  // namespace halogen::detail::cuda
