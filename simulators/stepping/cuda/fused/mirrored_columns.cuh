#pragma once

// Mirrors at radius 1 for a heavy tiling. It gathers only the cells that a stage reads, so a
// ghost's value must be put where the ghost is held:
//
// - Across x, a ghost takes the cell beside it from its run.
// - Across y in 3-D, the warp that has the outermost row passes its results to the ghosts' warp.
// - Along the trip, the first slice also takes the place of the one before it, and the last is kept
//   for a turn.
//
// What comes from memory is loaded from the cell beside the ghost. Media have their ghosts there.

#include <halogen/simulators/stepping/cuda/fused/columns.cuh>

namespace halogen::detail::cuda {

template <class S>
class MirroredColumns {
    static constexpr int Y = S::Y;

    template <int N>
    static constexpr bool has_ghosts = N < S::Reads::cell_numbers && !S::template in_layer<N>;

    static constexpr ClosedRange slices_read(int n) {
        ClosedRange all{0, 0};
        for (const auto& of_stage : S::reads.bounds) all.add(of_stage[n].slices);
        return all;
    }

    /// Where a column's last slice is kept, among so many words. Past the levels, their count.
    static constexpr int word_of(int source, int n, int row) {
        int words = 0;
        for (const auto key : ColumnList<S>::keys) {
            if (key.source == source && key.n == n && key.row == row) break;
            if (key.source >= 0 && key.row >= 0 && key.row < Y && slices_read(key.n).high > 0)
                words += ceil_div(S::reads.of[key.n].bytes * S::V, 4);
        }
        return words;
    }

public:
    /// For one warp's share of each sheet.
    static constexpr int shared_bytes = S::mirrors_columns ? 2 * S::sheet_bytes / S::warps : 0;
    /// The last slice's results. They are seldom needed, and so lie in local memory.
    using Kept = unsigned[S::mirrors_columns ? word_of(S::levels, 0, 0) + 1 : 1];

    template <int N>
    static constexpr bool loads_from_inside = S::mirrors_columns && has_ghosts<N>;

    /// Mirrors `value` if it is a ghost's. It lies `X` cells from the thread's first cell, whose
    /// position is `x`.
    template <int Stage, int N, int X, class Run, class Number>
    __device__ __forceinline__ static void across_x([[maybe_unused]] const Box& mirrors,
                                                    [[maybe_unused]] int x,
                                                    [[maybe_unused]] const Run& run,
                                                    [[maybe_unused]] Number& value) {
        constexpr ClosedRange read = S::reads.bounds[Stage][N].x;
        if constexpr (has_ghosts<N> && read.low < 0 && X + 1 < S::V)
            value = x + X == mirrors.low.x ? run.get(X + 1) : value;
        if constexpr (has_ghosts<N> && read.high > 0 && X > 0)
            value = x + X == mirrors.high.x ? run.get(X - 1) : value;
    }

    /// For what a level has just computed. All threads of a tile must call it, each with its first
    /// row. `sheet` is this turn's half of the `shared_bytes`.
    template <int Level>
    __device__ __forceinline__ static void across_y(const Box& mirrors, int y, char* sheet,
                                                    Columns<S>& columns) {
        const auto for_each_row = [&](int shift, auto visit) {
            columns.for_each([&]<class C>(C& /*column*/) {
                if constexpr (C::source == Level && has_ghosts<C::n> &&
                              (C::row < 0 || C::row >= Y)) {
                    constexpr int place = S::place_of(Level, C::n, C::row) / S::warps;
                    auto* runs = reinterpret_cast<typename S::template RunAt<C::n>*>(sheet + place);
                    const int row = C::row < 0 ? mirrors.low.y + shift : mirrors.high.y - shift;
                    for_each_index<0, Y>([&](auto j) {
                        if (y + j == row)
                            visit(columns.template at<Level, C::n, j, S::flow.delay[Level]>(),
                                  runs[threadIdx.x]);
                    });
                }
            });
        };
        for_each_row(1, [](const auto& own, auto& shared) { shared = own; });
        __syncthreads();
        for_each_row(0, [](auto& own, const auto& shared) { own = shared; });
    }

    /// For a column of a level, whose newest slice has just come.
    template <class C>
    __device__ __forceinline__ static void fill_before([[maybe_unused]] const Box& mirrors,
                                                       [[maybe_unused]] int turn,
                                                       [[maybe_unused]] C& column) {
        if constexpr (has_ghosts<C::n> && C::size > 1 && slices_read(C::n).low < 0)
            if (turn - C::newest == mirrors.low[S::travel] + 1) column.slices[1] = column.slices[0];
    }

    /// For the slice that a level has just computed.
    template <int Level>
    __device__ __forceinline__ static void along_trip(const Box& mirrors, int turn, Kept& kept,
                                                      Columns<S>& columns) {
        const int slice = turn - S::flow.delay[Level], ghost = mirrors.high[S::travel];
        if (__builtin_expect(
                slice != mirrors.low[S::travel] + 1 && slice != ghost - 1 && slice != ghost, 1))
            return;
        int start = 0;
        asm volatile("" : "+r"(start));  // An unknown index keeps the array out of registers.
        columns.for_each([&]<class C>(C& column) {
            if constexpr (C::source == Level && C::row >= 0 && C::row < Y && has_ghosts<C::n>) {
                fill_before(mirrors, turn, column);
                if constexpr (slices_read(C::n).high > 0) {
                    constexpr int first = word_of(Level, C::n, C::row);
                    auto& run = column.slices[0];
                    HALOGEN_UNROLL
                    for (int i = 0; i < run.count; ++i) {
                        if (slice == ghost)
                            run.words[i] = kept[start + first + i];
                        else
                            kept[start + first + i] = run.words[i];
                    }
                }
            }
        });
    }
};

}  // namespace halogen::detail::cuda
