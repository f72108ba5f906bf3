#pragma once

// The values that a stage's `update` reads for a thread's cells, gathered before it runs.

#include <halogen/simulators/stepping/cuda/fused/shape.cuh>

namespace halogen::detail::cuda {

/// What a stage reads of one number for all of a thread's cells.
template <class S, int Stage, int N>
struct Gathered {
    static constexpr Ranges bounds = S::reads.bounds[Stage][N];
    static constexpr bool any = bounds.x.size() > 0;
    static constexpr int x = bounds.x.low, row = bounds.rows.low, slice = bounds.slices.low;
    static constexpr int columns = any ? bounds.x.size() + S::V - 1 : 0;
    static constexpr int rows = any ? bounds.rows.size() + S::Y - 1 : 0;
    static constexpr int slices = bounds.slices.size();

    /// Whether any of those cells reads that place, which counts from the first of them.
    static constexpr bool has(Coord at) {
        for (int i = 0; i < S::V * S::Y; ++i) {
            const Coord offset = S::Reads::offset(at.x - i % S::V, at.y - i / S::V, at.z);
            if (S::Model::stencil.contains(offset) && S::reads.listed[Stage][N].contains(offset))
                return true;
        }
        return false;
    }

    /// Whether that place comes from the last turn's values, where it was one slice further on.
    static constexpr bool is_kept(Coord at) {
        return S::keeps_gathered && has(at + Coord{0, 0, 1});
    }

    static constexpr int count = slices * rows * columns;
    /// Each place as x, row and slice.
    static constexpr Coord place(int i) {
        return {i % columns + x, i / columns % rows + row, i / columns / rows + slice};
    }
    static constexpr int index(Coord at) {
        return ((at.z - slice) * rows + at.y - row) * columns + at.x - x;
    }

    typename S::template TypeAt<N> values[any ? count : 1];

    /// For radius 1: gives each ghost on a mirroring face of an axis `ghost(side, value)` of the
    /// cell beside it. The ghosts lie at `low` and `high`, which count from the thread's first
    /// cell.
    template <int Axis, class Ghost>
    __device__ __forceinline__ void mirror(int low, int high, Ghost ghost) {
        for_each_index<0, count>([&](auto i) {
            constexpr Coord cell = place(i), own{S::V, S::Y, 1},
                            step = Coord{Axis == 0, Axis == 1, Axis == 2};
            constexpr int along = cell[Axis];
            // A star reads no ghost of a cell that is not the thread's own.
            constexpr bool matters =
                S::T::diagonals ? along >= 0 && along < own[Axis] : Box{{}, own}.contains(cell);
            constexpr bool is_done =
                Axis < 2 && is_kept(cell - step) && is_kept(cell) && is_kept(cell + step);
            if constexpr (matters && !is_done && has(cell) && has(cell - step) &&
                          has(cell + step)) {
                constexpr int below = index(cell - step), above = index(cell + step);
                values[below] = along - 1 == low ? ghost(0, values[i]) : values[below];
                values[above] = along + 1 == high ? ghost(1, values[i]) : values[above];
            }
        });
    }
};

template <class S, int Stage, class = std::make_integer_sequence<int, S::numbers>>
struct AllGathered;

template <class S, int Stage, int... N>
struct AllGathered<S, Stage, std::integer_sequence<int, N...>> : Gathered<S, Stage, N>... {};

/// What every level gathered in the last turn.
template <class S, class = std::make_integer_sequence<int, (S::keeps_gathered ? S::T::stages : 0)>>
struct LastGathered;

template <class S, int Stage>
struct GatheredInSteps {
    AllGathered<S, Stage> of_step[S::steps];
};

template <class S, int... Stage>
struct LastGathered<S, std::integer_sequence<int, Stage...>> : GatheredInSteps<S, Stage>... {
    template <int Level>
    __device__ __forceinline__ auto& at() {
        using Steps = GatheredInSteps<S, Level % S::T::stages>;
        return static_cast<Steps&>(*this).of_step[Level / S::T::stages];
    }

    template <int Level, int N, int Place>
    __device__ __forceinline__ auto value() {
        return static_cast<Gathered<S, Level % S::T::stages, N>&>(at<Level>()).values[Place];
    }
};

/// Reads around the cell `v` of the thread's row `j`.
template <class S, int Stage>
struct GatheredReader {
    using Cell = typename S::T::Cell;
    static constexpr bool has_layers = S::layered;

    const AllGathered<S, Stage>& gathered;
    const Cell& earlier;
    int j, v;

    template <int N>
    HALOGEN_FN void take(typename S::template TypeAt<N>& value, Coord offset) const {
        using These = Gathered<S, Stage, N>;
        constexpr auto listed = S::reads.listed[Stage][N];
        if constexpr (These::any) {
            const int row = (S::T::dims == 3 ? offset.y + j : 0) - These::row;
            const int place =
                ((offset[S::travel] - These::slice) * These::rows + row) * These::columns +
                offset.x + v - These::x;
            if (listed.contains(offset)) value = static_cast<const These&>(gathered).values[place];
        }
    }
    template <int N>
    HALOGEN_FN auto number(Coord offset) const {
        typename S::template TypeAt<N> value{};
        take<N>(value, offset);
        return value;
    }
    template <class Struct, int First>
    HALOGEN_FN Struct read(Coord offset) const {
        Struct values{};
        for_each_index<First, First + slot_count<Struct>>(
            [&](auto n) { take<n>(S::template SlotAt<n>::of(values), offset); });
        return values;
    }
    HALOGEN_FN Cell cell(Coord offset) const { return read<Cell, 0>(offset); }
    HALOGEN_FN typename S::T::Medium medium(Coord offset) const {
        return read<typename S::T::Medium, slot_count<Cell>>(offset);
    }
    HALOGEN_FN Cell previous() const { return earlier; }
};

}  // namespace halogen::detail::cuda
