#pragma once

// The constants and arguments of one instance of the fused kernel.

#include <halogen/simulators/stepping/cuda/fused/heavy_tilings.hpp>
#include <halogen/simulators/stepping/cuda/fused/light_tilings.hpp>
#include <halogen/simulators/stepping/cuda/fused/runs.cuh>
#include <halogen/simulators/stepping/cuda/number_arrays.hpp>
#include <halogen/simulators/stepping/cuda/pass_arguments.cuh>

namespace halogen::detail::cuda {

/// The tilings that a model is compiled for. Unless `Layered`, they are for cells far from all
/// layers.
template <class M, bool Layered>
struct Tilings {
    static constexpr auto heavy = choose_heavy_tilings<M, Layered>();
    static constexpr auto list = heavy[0].steps > 0 ? heavy : choose_light_tilings<M>();
};

/// One of those, worked out.
template <class M, int Which, bool Layered>
struct FusedShape {
    using Model = M;
    using T = Traits<M>;
    static constexpr bool layered = Layered;
    static constexpr FieldMask absent = Layered ? 0 : T::layered;

    static constexpr Tiling tiling = Tilings<M, Layered>::list[Which];
    static constexpr int steps = tiling.steps, V = tiling.run;
    static constexpr int Y = tiling.rows, warps = tiling.warps;
    static constexpr int blocks = tiling.blocks, ahead = tiling.ahead, ring = tiling.ring;
    static constexpr int align = tiling.align;
    static constexpr bool is_light = tiling.is_light;

    using Reads = NumberReads<M, absent, is_light>;
    static constexpr auto reads = number_reads<M, absent, is_light>;
    static constexpr auto flow = dataflow<M, absent, steps, is_light>;
    static constexpr int levels = steps * T::stages, numbers = Reads::numbers, RY = Reads::RY;
    static_assert(V <= max_run && Y - 1 + (is_light ? RY : 0) <= max_rows);
    static_assert(warps * Y == 1 || T::dims == 3);
    static constexpr int travel = T::dims == 3 ? 2 : 1;  ///< In 1-D there is one slice.
    static constexpr Tile tile = tile_of(tiling, flow);

    /// The turns in one pass of the loop. After as many as a level holds slices, each value is back
    /// in the register that it started in, so none has to be moved.
    static constexpr int turns =
        !is_light || T::dims == 1 ? 1 : 2 * T::radius + (T::diagonals && RY > 0 ? 2 : 1);
    /// Whether a turn reuses what the last one gathered and mirrored, or gathers it all again.
    static constexpr bool keeps_gathered = is_light && T::diagonals;
    static constexpr bool mirrors = is_light && T::radius == 1;
    /// As in mirrored_columns.cuh. Only the general instance has that code, which takes registers.
    static constexpr bool mirrors_columns = !is_light && T::radius == 1;
    /// A shallower light tiling is mostly for steps that are left over, and not worth nvcc's time.
    static constexpr bool takes_marks = !is_light || Which == 0;

    /// Whether the general instance can take members side by side, so that a tile spans several.
    static constexpr bool joins_members = takes_marks && is_light && T::dims < 3;

    /// With 32 bits, an address takes one instruction and an index one register.
    using Offset = std::conditional_t<is_light, Index, unsigned>;

    template <int N>
    using SlotAt = NumberAt<M, N>;
    template <int N>
    using TypeAt = typename SlotAt<N>::Type;
    template <int N>
    using RunAt = std::conditional_t<is_light, Unpacked<TypeAt<N>, V>, Packed<TypeAt<N>, V>>;
    template <int N>
    static constexpr bool in_layer = (reads.of[N].bit & T::layered) != 0;

    /// Each row that warps pass to each other has a place in shared memory, twice over, so that
    /// writing never waits for reading.
    static constexpr int place_of(int source, int n, int row) {
        return exchanged_bytes(flow, reads, tiling, source, n, row);
    }
    static constexpr int sheet_bytes = place_of(levels, 0, 0);
};

template <class M, bool Layered, class Offset>
struct FusedArguments : PassArguments<M>, NumberArrays<M> {
    Offset origin, row, slice, member;  ///< As in Strides, but `slice` is the direction of travel.
    StripsIf<M, Layered> strips;
    int left = 0;  ///< Where the first tile's yield begins.
    unsigned tiles_x = 1, tiles_y = 1, tiles = 1;
    int chunk = 1;  ///< The slices that one tile yields.
    /// If more than one member lies along a row of tiles: how many, and how far apart in x.
    int joined = 1, pitch = 0;

    explicit FusedArguments(const Launch& launch)
        : PassArguments<M>(launch),
          NumberArrays<M>(launch),
          origin(launch.layout.offset),
          row(launch.layout.row),
          slice(Traits<M>::dims == 3 ? launch.layout.slice : launch.layout.row),
          member(launch.layout.member),
          strips(launch.pass) {}
};

template <class S>
using ArgumentsOf = FusedArguments<typename S::Model, S::layered, typename S::Offset>;

}  // namespace halogen::detail::cuda
