#pragma once

// What the fused kernel does for the ghosts among a thread's cells. `first` is the first of those
// cells, in the slice that a level computes.

#include <halogen/simulators/stepping/cuda/fused/gathered.cuh>

namespace halogen::detail::cuda {

/// The ghosts that a tile meets in some of its turns. The kernel has separate code for each case,
/// so that the interior's stays lean.
///
/// - `none`: the interior.
/// - `sides`: the faces beside the tile's path. A light tiling handles fixed faces here. If it
///   keeps what it gathered, it handles mirrors too, as only the newly gathered values need
///   mirroring. A heavy tiling handles the fixed faces of every axis here, and the mirrors
///   across x.
/// - `any`: every kind of ghost, and marks.
enum class Edge { none, sides, any };

/// In x, then y, then z, as ghosts are filled. Media have their ghosts in memory.
template <class S, int Stage, Edge Meets, bool Maps>
__device__ __forceinline__ void mirror(const ArgumentsOf<S>& args, Coord first,
                                       AllGathered<S, Stage>& gathered) {
    for_each_index<0, Meets == Edge::sides ? S::travel : S::T::dims>([&](auto axis) {
        constexpr int along = axis == S::travel ? 2 : axis, own = Coord{S::V, S::Y, 1}[along];
        const int low = args.mirrors.low[axis] - first[axis],
                  high = args.mirrors.high[axis] - first[axis];
        // Few warps touch the faces in y and z, and all lanes of a warp agree on it.
        const bool is_far = low < -1 && (high < 1 || high > own);
        if (axis > 0 ? is_far : Maps && __all_sync(~0U, is_far)) return;
        for_each_index<0, S::Reads::cell_numbers>([&](auto n) {
            using Slot = typename S::template SlotAt<n>;
            [[maybe_unused]] constexpr int low_face = 2 * decltype(axis)::value;
            static_cast<Gathered<S, Stage, n>&>(gathered).template mirror<along>(
                low, high, [&]([[maybe_unused]] int side, auto value) {
                    if constexpr (Maps)
                        return args.maps.template ghost<Slot>(low_face + side, value);
                    else
                        return value;
                });
        });
    });
}

/// A light tiling has each cell's old value at hand, and a fixed ghost's never changes. That takes
/// fewer registers than the faces' values do, which only scratch needs.
template <class S, int Stage, Edge Meets, class Cell, int Y, int V>
__device__ __forceinline__ void keep_ghosts(const ArgumentsOf<S>& args, Coord first,
                                            const AllGathered<S, Stage>& gathered,
                                            Cell (&cells)[Y][V]) {
    if constexpr (S::mirrors && Meets == Edge::any)
        if (!args.faces.exist) return;
    constexpr int axes = Meets == Edge::sides ? S::travel : S::T::dims;
    const Box& inside = args.spacetime.inside;
    for_each_index<0, Y * V>([&](auto i) {
        constexpr int j = i / V, v = i % V;
        const Coord at = first + Coord{v, j};
        bool is_ghost = false;
        HALOGEN_UNROLL
        for (int axis = 0; axis < axes; ++axis)
            is_ghost |= (at[axis] < inside.low[axis]) | (at[axis] >= inside.high[axis]);
        for_each_index<0, slot_count<Cell>>([&](auto n) {
            using These = Gathered<S, Stage, n>;
            using Slot = typename S::template SlotAt<n>;
            if constexpr (S::flow.lasts(n)) {
                constexpr int own = These::index({v, j, 0});
                const auto kept = static_cast<const These&>(gathered).values[own];
                const auto computed = Slot::of(cells[j][v]);
                Slot::of(cells[j][v]) = is_ghost ? kept : computed;
            }
        });
    });
    if constexpr (S::T::scratch != 0)
        args.faces.template fill<axes, S::T::scratch, 0>(inside, first, cells);
}

/// For a heavy tiling: gives ghosts their face's value, and leaves layers nothing where they do not
/// exist. `at_side` says whether the thread has ghosts in every slice.
template <class S, class Cell, int Y, int V>
__device__ __forceinline__ void put_ghosts(const ArgumentsOf<S>& args, Coord first, bool at_side,
                                           Cell (&cells)[Y][V]) {
    const Box& inside = args.spacetime.inside;
    if constexpr (S::layered) {
        HALOGEN_UNROLL
        for (int i = 0; i < Y * V; ++i)
            for_each_layer<typename S::Model>([&](const LayerRule& rule) {
                if (!rule.holds(inside, first + Coord{i % V, i / V}))
                    clear_fields(rule.fields, cells[i / V][i % V]);
            });
    }
    const int slice = first[S::travel];
    if (at_side || slice < inside.low[S::travel] || slice >= inside.high[S::travel])
        args.faces.template fill<S::T::dims, all_fields, S::T::layered>(inside, first, cells);
}

}  // namespace halogen::detail::cuda
