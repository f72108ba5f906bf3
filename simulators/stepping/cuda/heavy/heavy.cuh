#pragma once

// Several steps in one trip through memory, for models with many numbers a cell. As in fused.cuh, a
// tile travels along the slowest axis and throws its edges away. But here each number goes its own
// way, as the access table says: it is loaded once, held for as long as a level has yet to read it,
// and stored by the level that writes it last. So scratch never leaves the chip.
//
// Neighbours in x come by shuffle. Those in y come straight from memory if no level has written
// them, and otherwise through shared memory. It handles fixed faces only.

#include <halogen/simulators/stepping/cuda/heavy/heavy_shape.cuh>

namespace halogen::detail::cuda {

/// One thread's part of a tile.
template <class S, bool HasMarks>
class HeavyPipeline {
    using M = typename S::Model;
    using T = typename S::T;
    using Cell = typename T::Cell;
    using Job = HeavyJob<M, S::layered>;
    template <int N>
    using SlotAt = typename S::template SlotAt<N>;
    template <int N>
    using TypeAt = typename S::template TypeAt<N>;
    template <int N>
    using RunAt = Packed<TypeAt<N>, S::V>;
    static constexpr int V = S::V, Y = S::Y, travel = S::travel;
    static constexpr int last_delay = S::flow.delay[S::levels - 1];
    static constexpr bool is_3d = T::dims == 3;

public:
    __device__ __forceinline__ HeavyPipeline(const Job& job, char* shared, unsigned index)
        : job_(job), shared_(shared) {
        constexpr HeavyTile tile = S::tile;
        const Box &box = job.box, &cells = job.cells, &inside = job.spacetime.inside;
        const unsigned column = index / job.tiles_x;
        const int left = job.left + static_cast<int>(index % job.tiles_x) * tile.width;
        const int top = box.low.y + static_cast<int>(column % job.tiles_y) * tile.height;
        x_ = left - tile.left + static_cast<int>(threadIdx.x) * V;
        y_ = is_3d ? top - tile.top + warp() * Y : 0;
        first_ = box.low[travel] + static_cast<int>(column / job.tiles_y) * job.chunk;
        end_ = min(first_ + job.chunk, box.high[travel]);

        const bool yields = x_ >= left && x_ < min(left + tile.width, box.high.x);
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j)
            yields_[j] = yields &&
                         (!is_3d || (y_ + j >= top && y_ + j < min(top + tile.height, box.high.y)));
        is_whole_ = x_ >= box.low.x && x_ + V <= box.high.x;
        has_ghosts_ = x_ < inside.low.x || x_ + V > inside.high.x ||
                      (is_3d && (y_ < inside.low.y || y_ + Y > inside.high.y));

        HALOGEN_UNROLL
        for (int v = 0; v < V; ++v) wrapped_x_[v] = job.spacetime.wrapped({x_ + v}).x;
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j) wrapped_y_[j] = job.spacetime.wrapped({0, y_ + j}).y;

        constexpr Ranges loaded = S::flow.loaded, computed = S::flow.computed;
        const Coord corner{left - tile.left, is_3d ? top - tile.top : 0};
        const Box all{corner, corner + Coord{32 * V, S::warps * Y, 1}};
        if constexpr (HasMarks)
            marked_ = job.marked.range_in(
                with_range(all, travel, first_ + loaded.slices.low, end_ + loaded.slices.high),
                travel);

        // A thread whose cells nobody needs reads the nearest ones that somebody does.
        const int x =
            max(min(x_, min(cells.high.x, min(left + tile.width, box.high.x) + loaded.x.high) - 1),
                max(cells.low.x, max(left, box.low.x) + loaded.x.low));
        const int y = max(min(y_, min(cells.high.y - S::RY, box.high.y + computed.rows.high) - 1),
                          cells.low.y + S::RY - (Y - 1));
        column_ = ((job.origin + x) & ~(V - 1U)) + (is_3d ? y * job.row : 0);
    }

    __device__ __forceinline__ void run() {
        constexpr Range slices = S::flow.computed.slices, loaded = S::flow.loaded.slices;
        lowest_ = max(job_.cells.low[travel], first_ + loaded.low);
        highest_ = min(job_.cells.high[travel], end_ + loaded.high) - 1;

        // Memory fills the columns that the first level reads, and then the levels follow.
        int turn = first_ + slices.low - S::tile.filling;
        fetch(turn);
#pragma unroll 1
        for (; turn < first_ + slices.low; ++turn) {
            shift();
            fetch(turn + 1);
        }
        HALOGEN_UNROLL
        for (int lag = 0; lag <= last_delay; ++lag)
            wrapped_slices_[lag] = job_.spacetime.wrapped(position(0, 0, turn - 1 - lag))[travel];
        const bool wraps = job_.spacetime.inside.low[travel] < 0;
        const int period = wraps ? job_.spacetime.geometry.size[travel] : endless;
#pragma unroll 1
        for (; turn < end_ + last_delay; ++turn) {
            HALOGEN_UNROLL
            for (int lag = last_delay; lag > 0; --lag)
                wrapped_slices_[lag] = wrapped_slices_[lag - 1];
            if (++wrapped_slices_[0] == period) wrapped_slices_[0] = 0;
            shift();
            for_each_index<0, S::levels>([&](auto level) {
                if constexpr (level == S::ahead) fetch(turn + 1);
                advance<level>(turn);
            });
            if constexpr (S::ahead >= S::levels) fetch(turn + 1);
            sheet_ = S::sheet_bytes - sheet_;
        }
    }

private:
    __device__ __forceinline__ static int warp() {
        return S::warps > 1 ? static_cast<int>(threadIdx.y) : 0;
    }

    __device__ __forceinline__ Coord position(int v, int row, int slice) const {
        return is_3d ? Coord{x_ + v, y_ + row, slice} : Coord{x_ + v, slice};
    }

    __device__ __forceinline__ unsigned index_of(int row, int slice) const {
        return column_ + (row * job_.row + slice * job_.slice);
    }

    template <int N>
    __device__ __forceinline__ auto in_strip(int v, int row, int slice) const {
        constexpr int layer = T::layer_of(SlotAt<N>::field);
        return job_.strips.template find<layer>(position(v, row, slice));
    }

    /// Begins a turn: every slice is one older, and the one that was coming is there.
    __device__ __forceinline__ void shift() {
        columns_.for_each([&]<class C>(C& column) {
            HALOGEN_UNROLL
            for (int i = C::size - 1; i > 0; --i) column.slices[i] = column.slices[i - 1];
            if constexpr (C::source < 0) column.slices[0] = column.slices[C::size];
        });
    }

    /// Asks for a turn's slices.
    __device__ __forceinline__ void fetch(int turn) {
        columns_.for_each([&]<class C>(C& column) {
            if constexpr (C::source < 0) {
                constexpr bool present = C::source == from_memory;
                const int slice = turn - C::newest;
                if constexpr (S::template in_layer<C::n>) {
                    column.slices[C::size] = {};
                    HALOGEN_UNROLL
                    for (int v = 0; v < V; ++v) {
                        constexpr auto role = present ? &FieldBuffers::in : &FieldBuffers::previous;
                        const auto place = in_strip<C::n>(v, C::row, slice);
                        column.slices[C::size].set(v, place.exists
                                                          ? *place.template at<role>(SlotAt<C::n>{})
                                                          : TypeAt<C::n>{});
                    }
                } else {
                    const void* array = (present ? job_.in : job_.previous)[C::n];
                    column.slices[C::size].load(
                        static_cast<const TypeAt<C::n>*>(array) +
                        index_of(C::row, max(min(slice, highest_), lowest_)));
                }
            }
        });
    }

    /// Passes rows between warps. Those at the tile's edge take their own in place of the missing.
    template <int Level>
    __device__ __forceinline__ void exchange() {
        const auto for_each_foreign = [&](auto visit) {
            columns_.for_each([&]<class C>(C& column) {
                if constexpr ((C::row < 0 || C::row >= Y) &&
                              S::flow.exchange(C::source, C::n) == Level) {
                    constexpr int place = S::place_of(C::source, C::n, C::row);
                    visit(column,
                          reinterpret_cast<RunAt<C::n>*>(shared_ + sheet_ + place) + threadIdx.x);
                }
            });
        };
        for_each_foreign([&]<class C>(C& /*column*/, RunAt<C::n>* rows) {
            const int row = 32 * warp();
            rows[row] = columns_.template at<C::source, C::n, wrap(C::row, Y), C::newest>();
        });
        __syncthreads();
        for_each_foreign([&]<class C>(C& column, RunAt<C::n>* rows) {
            constexpr int apart = round_down(C::row, Y) / Y;
            column.slices[0] =
                rows[32 * (apart < 0 ? max(warp() + apart, 0) : min(warp() + apart, S::warps - 1))];
        });
    }

    /// Comes before `update`, which may read in a branch that only some lanes take.
    template <int Level, int N>
    __device__ __forceinline__ void gather(Taps<S, Level % T::stages, N>& taps) {
        using These = Taps<S, Level % T::stages, N>;
        for_each_index<0, These::slices * These::rows * These::columns>([&](auto i) {
            constexpr int x = i % These::columns + These::x;
            constexpr int row = i / These::columns % These::rows + These::row;
            constexpr int slice = i / These::columns / These::rows + These::slice;
            if constexpr (These::has(x, row, slice))
                taps.values[i] = columns_
                                     .template at<S::flow.source(Level, N), N, row,
                                                  S::flow.delay[Level] - slice>()
                                     .get(x & (V - 1), (x & -V) / V);
        });
    }

    template <int Level>
    __device__ __forceinline__ void advance(int turn) {
        constexpr int stage = Level % T::stages, delay = S::flow.delay[Level];
        const int slice = turn - delay;
        if constexpr (S::flow.has_barrier(Level)) exchange<Level>();
        AllTaps<S, stage> taps{};
        for_each_index<0, S::numbers>([&](auto n) { gather<Level, n>(taps); });

        Cell results[Y][V];
        for_each_index<0, Y * V>([&](auto i) {
            constexpr int j = i / V, v = i % V;
            Cell earlier{};
            for_each_index<0, slot_count<Cell>>([&](auto n) {
                if constexpr (S::flow.is_remembered(n))
                    SlotAt<n>::of(earlier) =
                        columns_.template at<S::flow.previous_source(Level, n), n, j, delay>().get(
                            v);
            });
            Coord at{wrapped_x_[v], wrapped_y_[j]};
            at[travel] = wrapped_slices_[delay];
            const Place place(job_.spacetime, at, job_.step + Level / T::stages);
            results[j][v] = Update<M, stage>::apply(job_.model.get(), {}, place,
                                                    TapReader<S, stage>{taps, earlier, j, v});
        });
        if constexpr (HasMarks)
            if (__builtin_expect(slice >= marked_.x && slice < marked_.y, 0))
                job_.marked.template apply<stage, Y, V>(
                    position(0, 0, slice), job_.step + Level / T::stages,
                    slice >= first_ && slice < end_ ? bits_of(yields_) : 0,
                    [&](int j, int v) -> auto& { return results[j][v]; });
        if constexpr (Level + 1 < S::levels) put_ghosts(slice, results);
        for_each_index<0, Y>([&](auto j) { pass_on<Level, j>(slice, results[j]); });
    }

    /// Gives ghosts their face's value, and leaves layers nothing where they do not exist.
    __device__ __forceinline__ void put_ghosts(int slice, Cell (&cells)[Y][V]) const {
        const Box& inside = job_.spacetime.inside;
        if constexpr (S::layered) {
            HALOGEN_UNROLL
            for (int i = 0; i < Y * V; ++i)
                for_each_layer<M>([&](const LayerRule& rule) {
                    if (!rule.holds(inside, position(i % V, i / V, slice)))
                        clear_fields(rule.fields, cells[i / V][i % V]);
                });
        }
        if (!has_ghosts_ && slice >= inside.low[travel] && slice < inside.high[travel]) return;
        HALOGEN_UNROLL
        for (int i = 0; i < Y * V; ++i)
            job_.faces.template fill<T::dims, all_fields, T::layered>(
                inside, position(i % V, i / V, slice), cells[i / V][i % V]);
    }

    /// Keeps a row's results for later levels, and stores those that no later level writes.
    template <int Level, int J>
    __device__ __forceinline__ void pass_on(int slice, const Cell (&cells)[V]) {
        constexpr int delay = S::flow.delay[Level];
        CellRuns<S> runs{};
        for_each_index<0, slot_count<Cell>>([&](auto n) {
            if constexpr (S::flow.source(Level + 1, n) == Level) {
                HALOGEN_UNROLL
                for (int v = 0; v < V; ++v) runs.template at<n>().set(v, SlotAt<n>::of(cells[v]));
                if constexpr (S::flow.window(Level, n, J, Y).size() > 0)
                    columns_.template at<Level, n, J, delay>() = runs.template at<n>();
            }
        });
        if (!yields_[J] || slice < first_ || slice >= end_) return;
        const auto store_all = [&](auto whole) {
            for_each_index<0, slot_count<Cell>>([&](auto n) {
                if constexpr (S::flow.lasts(n) && S::flow.source(S::levels, n) == Level)
                    store<n, false>(whole, J, slice, runs.template at<n>());
                if constexpr (S::flow.is_remembered(n) && Level + 1 == S::levels) {
                    constexpr int start = S::flow.previous_source(S::levels, n);
                    store<n, true>(whole, J, slice, columns_.template at<start, n, J, delay>());
                    if constexpr (S::flow.source(S::levels, n) < 0)
                        store<n, false>(whole, J, slice,
                                        columns_.template at<from_memory, n, J, delay>());
                }
            });
        };
        if (V == 1 ? x_ >= job_.box.low.x : is_whole_)
            store_all(std::true_type{});
        else if constexpr (V > 1)
            store_all(std::false_type{});
    }

    template <int N, bool Previous>
    __device__ __forceinline__ void store(auto whole, int row, int slice,
                                          const RunAt<N>& run) const {
        auto* array = static_cast<TypeAt<N>*>((Previous ? job_.out_previous : job_.out)[N]);
        if constexpr (whole && !S::template in_layer<N>) {
            run.store(array + index_of(row, slice));
        } else {
            HALOGEN_UNROLL
            for (int v = 0; v < V; ++v) {
                if (!whole && (x_ + v < job_.box.low.x || x_ + v >= job_.box.high.x)) continue;
                if constexpr (S::template in_layer<N>) {
                    constexpr auto role =
                        Previous ? &FieldBuffers::out_previous : &FieldBuffers::out;
                    const auto place = in_strip<N>(v, row, slice);
                    if (place.exists) *place.template at<role>(SlotAt<N>{}) = run.get(v);
                } else {
                    array[index_of(row, slice) + v] = run.get(v);
                }
            }
        }
    }

    const Job& job_;
    char* shared_;
    int x_, y_;
    /// What the model is told, as wrapping a position takes a division. Slices are by lag.
    int wrapped_x_[V], wrapped_y_[Y], wrapped_slices_[last_delay + 1];
    int first_, end_;       ///< The slices to yield.
    int lowest_, highest_;  ///< The slices to load.
    int2 marked_{};         ///< The slices that may have marks.
    unsigned column_;       ///< The first cell's index in slice 0.
    bool yields_[Y];
    bool is_whole_;    ///< Whether all of its run is in the box.
    bool has_ghosts_;  ///< In every slice.
    int sheet_ = 0;    ///< The offset of this turn's half of shared memory.
    Columns<S> columns_{};
};

template <class S, bool HasMarks>
__global__ void __launch_bounds__(32 * S::warps, S::blocks)
    heavy_kernel(const __grid_constant__ HeavyJob<typename S::Model, S::layered> job) {
    extern __shared__ __align__(16) char shared[];
    HeavyPipeline<S, HasMarks>(job, shared, blockIdx.x).run();
}

}  // namespace halogen::detail::cuda
