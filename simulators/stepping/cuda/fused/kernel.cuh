#pragma once

// Several steps in one trip through memory. A tile travels along the slowest axis, one slice a
// turn, and each thread keeps a few slices of every time level in registers. Each number goes its
// own way, as the access table says: it is loaded once, held for as long as a level has yet to read
// it, and stored by the level that writes it last. So scratch never leaves the chip. A model's
// offsets are constants once `update` is inlined, so nothing is indexed at run time.
//
// Neighbours in x come by shuffle. Those in y come straight from memory if no level has written
// them, and otherwise through shared memory. Cells near a tile's edge are computed from made-up
// neighbours and thrown away, so tiles overlap.
//
// It handles fixed faces and, with a light tiling of radius 1, mirrors. The stepper keeps it away
// from the others.

#include <halogen/simulators/stepping/cuda/fused/ring.cuh>
#include <halogen/simulators/stepping/cuda/fused/taps.cuh>

namespace halogen::detail::cuda {

/// What some turns of a tile meet: no ghosts; fixed ones at its sides; or any ghosts, and marks. A
/// light tiling has separate code for each, so that the interior's is lean. Marks cost registers
/// even so, and only a second instance of the kernel has them.
enum class Edge { none, sides, any };

/// One thread's part of a tile.
template <class S, bool HasMarks>
class Pipeline {
    using M = typename S::Model;
    using T = typename S::T;
    using Cell = typename T::Cell;
    using Arguments = ArgumentsOf<S>;
    template <int N>
    using SlotAt = typename S::template SlotAt<N>;
    template <int N>
    using TypeAt = typename S::template TypeAt<N>;
    template <int N>
    using RunAt = typename S::template RunAt<N>;
    using Offset = typename S::Offset;
    static constexpr int V = S::V, Y = S::Y, travel = S::travel;
    static constexpr int last_delay = S::flow.delay[S::levels - 1];
    static constexpr bool is_3d = T::dims == 3;
    static constexpr bool passes_rows_late = S::is_light && S::sheet_bytes > 0;
    /// Only the code for mirrors makes `Edge::any` so much slower that a third case pays.
    static constexpr bool has_side_code = S::mirrors && !HasMarks;

public:
    __device__ __forceinline__ Pipeline(const Arguments& args, char* shared, unsigned index)
        : args_(args), shared_(shared), ring_(shared + 2 * S::sheet_bytes, warp()) {
        constexpr Tile tile = S::tile;
        const Box &box = args.box, &cells = args.cells, &inside = args.spacetime.inside;
        const auto [in_row, column] = place_of(index, args.tiles_x, args.tiles);
        const int left = args.left + static_cast<int>(in_row) * tile.width;
        const int top = box.low.y + static_cast<int>(column % args.tiles_y) * tile.height;
        x_ = left - tile.left + static_cast<int>(threadIdx.x) * V;
        y_ = is_3d ? top - tile.top + warp() * Y : 0;
        first_ = box.low[travel] + static_cast<int>(column / args.tiles_y) * args.chunk;
        end_ = min(first_ + args.chunk, box.high[travel]);

        const bool yields = x_ >= left && x_ < min(left + tile.width, box.high.x);
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j)
            yields_[j] = yields &&
                         (!is_3d || (y_ + j >= top && y_ + j < min(top + tile.height, box.high.y)));
        is_whole_ = x_ >= box.low.x && x_ + V <= box.high.x;
        has_ghosts_ = x_ < inside.low.x || x_ + V > inside.high.x ||
                      (is_3d && (y_ < inside.low.y || y_ + Y > inside.high.y));

        HALOGEN_UNROLL
        for (int v = 0; v < V; ++v) wrapped_x_[v] = args.spacetime.wrapped({x_ + v}).x;
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j) wrapped_y_[j] = args.spacetime.wrapped({0, y_ + j}).y;

        constexpr Ranges loaded = S::flow.loaded, computed = S::flow.computed;
        const Coord corner{left - tile.left, is_3d ? top - tile.top : 0};
        const Box all{corner, corner + Coord{32 * V, S::warps * Y, 1}};
        // Only the code for edges stores part of a run.
        const bool splits_runs = left < box.low.x || (left + tile.width > box.high.x &&
                                                      (args.origin + box.high.x) % V != 0);
        on_edge_ = splits_runs || all.low.x < inside.low.x || all.high.x > inside.high.x ||
                   (is_3d && (all.low.y <= inside.low.y || all.high.y >= inside.high.y));
        if constexpr (HasMarks)
            marked_ = args.marked.range_in(
                with_range(all, travel, first_ + loaded.slices.low, end_ + loaded.slices.high),
                travel);

        // A thread whose cells nobody needs reads the nearest ones that somebody does.
        const int x =
            max(min(x_, min(cells.high.x, min(left + tile.width, box.high.x) + loaded.x.high) - 1),
                max(cells.low.x, max(left, box.low.x) + loaded.x.low));
        const int y = max(min(y_, min(cells.high.y - S::RY, box.high.y + computed.rows.high) - 1),
                          cells.low.y + S::RY - (Y - 1));
        column_ = ((args.origin + x) & ~Offset{V - 1}) + (is_3d ? y * args.row : 0);
    }

    __device__ __forceinline__ void run() {
        constexpr Range slices = S::flow.computed.slices, loaded = S::flow.loaded.slices;
        lowest_ = max(args_.cells.low[travel], first_ + loaded.low);
        highest_ = min(args_.cells.high[travel], end_ + loaded.high) - 1;

        // Memory fills the columns that the first level reads, and then the levels follow.
        int turn = first_ + slices.low - S::tile.filling;
        if constexpr (S::ring > 0) {
            HALOGEN_UNROLL
            for (int i = 0; i < Ring<S>::depth; ++i) start_loads(turn, i);
        } else {
            fetch(turn);
#pragma unroll 1
            for (; turn < first_ + slices.low; ++turn) {
                shift();
                fetch(turn + 1);
            }
        }
        if constexpr (passes_rows_late) clear_sheet();
        HALOGEN_UNROLL
        for (int lag = 0; lag <= last_delay; ++lag)
            wrapped_slices_[lag] = args_.spacetime.wrapped(position(0, 0, turn - 1 - lag))[travel];
        const Box& inside = args_.spacetime.inside;
        period_ = inside.low[travel] < 0 ? args_.spacetime.geometry.size[travel] : endless;
        constexpr std::make_integer_sequence<int, S::levels> levels{};
#pragma unroll 1
        for (; turn < end_ + last_delay; turn += S::turns) {
            const int low = turn - last_delay, high = turn + S::turns;
            const bool at_end =
                T::dims > 1 && (low <= inside.low[travel] || high >= inside.high[travel]);
            const bool marked = HasMarks && low < marked_.y && high > marked_.x;
            if constexpr (!S::is_light)
                take_turns<Edge::any>(turn, levels);
            else if (!on_edge_ && !at_end && !marked)
                take_turns<Edge::none>(turn, levels);
            else if (!has_side_code || at_end || args_.has_mirrors)
                take_turns<Edge::any>(turn, levels);
            else if constexpr (has_side_code)
                take_turns<Edge::sides>(turn, levels);
        }
        if constexpr (S::ring > 0) ring_.drain();
    }

private:
    /// Which tile of its row it is, and which row. A light tiling's tiles on the edges in x are
    /// slower. In 2-D tiles are few and long, so there the first and the last two of every row
    /// start first.
    __device__ __forceinline__ static uint2 place_of(unsigned tile, unsigned per_row,
                                                     unsigned tiles) {
        constexpr unsigned edges = 3;
        if (!S::is_light || T::dims != 2 || per_row <= edges)
            return {tile % per_row, tile / per_row};
        const unsigned early = tiles / per_row * edges, inner = per_row - edges;
        if (tile < early) return {(tile % edges + inner + 1) % per_row, tile / edges};
        return {(tile - early) % inner + 1, (tile - early) / inner};
    }

    __device__ __forceinline__ static int warp() {
        return S::warps > 1 ? static_cast<int>(threadIdx.y) : 0;
    }

    __device__ __forceinline__ Coord position(int v, int row, int slice) const {
        return is_3d ? Coord{x_ + v, y_ + row, slice} : Coord{x_ + v, slice};
    }

    __device__ __forceinline__ Offset index_of(int row, int slice) const {
        return column_ + (row * args_.row + slice * args_.slice);
    }

    template <int N>
    __device__ __forceinline__ auto in_strip(int v, int row, int slice) const {
        constexpr int layer = T::layer_of(SlotAt<N>::field);
        return args_.strips.template find<layer>(position(v, row, slice));
    }

    /// It does without `for_each_index`, as nvcc optimises all its code again for each call
    /// between.
    template <Edge Meets, int... Level>
    __device__ __forceinline__ void take_turns(int first,
                                               std::integer_sequence<int, Level...> /*all*/) {
        // The code for mirrors is long, and runs too seldom to be worth nvcc's time three times.
        [[maybe_unused]] constexpr int copies = has_side_code && Meets == Edge::any ? 1 : S::turns;
#pragma unroll copies
        for (int i = 0; i < S::turns; ++i) {
            const int turn = first + i;
            HALOGEN_UNROLL
            for (int lag = last_delay; lag > 0; --lag)
                wrapped_slices_[lag] = wrapped_slices_[lag - 1];
            if (++wrapped_slices_[0] == period_) wrapped_slices_[0] = 0;
            shift();
            if constexpr (S::ring > 0) {
                start_loads(turn, Ring<S>::depth);
                ring_.take(columns_);
            }
            (advance<Level, Meets>(turn), ...);
            sheet_ = S::sheet_bytes - sheet_;
            if constexpr (passes_rows_late) __syncthreads();
        }
    }

    /// Begins a turn: every slice is one older, and the one that was coming is there.
    __device__ __forceinline__ void shift() {
        columns_.for_each([&]<class C>(C& column) {
            HALOGEN_UNROLL
            for (int i = C::size - 1; i > 0; --i) column.slices[i] = column.slices[i - 1];
            if constexpr (C::source < 0 && S::ring == 0) column.slices[0] = column.slices[C::size];
        });
    }

    /// Where a column's newest slice of a turn lies. Outside the arrays, the nearest stands in.
    template <class C>
    __device__ __forceinline__ const TypeAt<C::n>* address(int turn) const {
        const void* array = (C::source == from_memory ? args_.in : args_.previous)[C::n];
        return static_cast<const TypeAt<C::n>*>(array) +
               index_of(C::row, max(min(turn - C::newest, highest_), lowest_));
    }

    __device__ __forceinline__ void start_loads(int turn, int later) {
        ring_.start(later, columns_,
                    [&]<class C>(C& /*column*/) { return address<C>(turn + later); });
    }

    /// Loads a turn's slices straight into registers.
    __device__ __forceinline__ void fetch(int turn) {
        columns_.for_each([&]<class C>(C& column) {
            if constexpr (C::source < 0) {
                if constexpr (S::template in_layer<C::n>) {
                    constexpr bool present = C::source == from_memory;
                    column.slices[C::size] = {};
                    HALOGEN_UNROLL
                    for (int v = 0; v < V; ++v) {
                        constexpr auto role = present ? &FieldBuffers::in : &FieldBuffers::previous;
                        const auto place = in_strip<C::n>(v, C::row, turn - C::newest);
                        column.slices[C::size].set(v, place.exists
                                                          ? *place.template at<role>(SlotAt<C::n>{})
                                                          : TypeAt<C::n>{});
                    }
                } else {
                    column.slices[C::size].load(address<C>(turn));
                }
            }
        });
    }

    /// Rows that are passed late are read in the first turn before anybody has written them. A
    /// model may index a table by a cell, so they must not hold whatever was left there.
    __device__ __forceinline__ void clear_sheet() const {
#pragma unroll 1
        for (int i = 32 * warp() + static_cast<int>(threadIdx.x); i < S::sheet_bytes / 4;
             i += 32 * S::warps)
            reinterpret_cast<unsigned*>(shared_)[i] = 0;
        __syncthreads();
    }

    /// Passes rows between warps. Those at the tile's edge take their own in place of the missing.
    template <int Level>
    __device__ __forceinline__ void exchange() {
        const auto for_each_foreign = [&](int sheet, auto visit) {
            columns_.for_each([&]<class C>(C& column) {
                if constexpr ((C::row < 0 || C::row >= Y) &&
                              S::flow.exchange(C::source, C::n) == Level) {
                    constexpr int place = S::place_of(C::source, C::n, C::row);
                    visit(column,
                          reinterpret_cast<RunAt<C::n>*>(shared_ + sheet + place) + threadIdx.x);
                }
            });
        };
        const auto give = [&]<class C>(C& /*column*/, RunAt<C::n>* rows) {
            constexpr int lag = passes_rows_late ? C::newest - 1 : C::newest;
            const int row = 32 * warp();
            rows[row] = columns_.template at<C::source, C::n, wrap(C::row, Y), lag>();
        };
        const auto take = [&]<class C>(C& column, RunAt<C::n>* rows) {
            constexpr int apart = round_down(C::row, Y) / Y;
            column.slices[0] =
                rows[32 * (apart < 0 ? max(warp() + apart, 0) : min(warp() + apart, S::warps - 1))];
        };
        if constexpr (passes_rows_late) {
            for_each_foreign(sheet_, take);
            for_each_foreign(S::sheet_bytes - sheet_, give);
        } else {
            for_each_foreign(sheet_, give);
            __syncthreads();
            for_each_foreign(sheet_, take);
        }
    }

    /// Comes before `update`, which may read in a branch that only some lanes take.
    template <int Level, int N>
    __device__ __forceinline__ void gather(Taps<S, Level % T::stages, N>& taps) {
        using These = Taps<S, Level % T::stages, N>;
        for_each_index<0, These::count>([&](auto i) {
            constexpr Coord at = These::place(i), next = at + Coord{0, 0, 1};
            constexpr int lanes = (at.x & -V) / V;
            if constexpr (These::has(at) && S::keeps_taps && lanes != 0 && These::has(next)) {
                constexpr int was = These::index(next);
                taps.values[i] = last_taps_.template value<Level, N, was>();
            } else if constexpr (These::has(at)) {
                taps.values[i] = columns_
                                     .template at<S::flow.source(Level, N), N, at.y,
                                                  S::flow.delay[Level] - at.z>()
                                     .get(at.x & (V - 1), lanes);
            }
        });
    }

    /// In x, then y, then z, as ghosts are filled. Media have their ghosts in memory.
    template <int Stage>
    __device__ __forceinline__ void mirror(int slice, AllTaps<S, Stage>& taps) const {
        for_each_index<0, T::dims>([&](auto axis) {
            constexpr int along = axis == travel ? 2 : axis, own = Coord{V, Y, 1}[along];
            const int first = position(0, 0, slice)[axis];
            const int low = args_.mirrors.low[axis] - first,
                      high = args_.mirrors.high[axis] - first;
            // Few warps touch the faces in y and z, and all lanes of a warp agree on it.
            if (axis > 0 && low < -1 && (high < 1 || high > own)) return;
            for_each_index<0, slot_count<Cell>>([&](auto n) {
                static_cast<Taps<S, Stage, n>&>(taps).template mirror<along>(low, high);
            });
        });
    }

    /// All steps share these two, so that nvcc simplifies them once.
    template <int Stage>
    __device__ __forceinline__ void update(Index step, int wrapped_slice,
                                           const AllTaps<S, Stage>& taps,
                                           const Cell (&earlier)[Y][V],
                                           Cell (&results)[Y][V]) const {
        for_each_index<0, Y * V>([&](auto i) {
            constexpr int j = i / V, v = i % V;
            const Coord at = is_3d ? Coord{wrapped_x_[v], wrapped_y_[j], wrapped_slice}
                                   : Coord{wrapped_x_[v], wrapped_slice};
            results[j][v] =
                Update<M, Stage>::apply(args_.model.get(), {}, Place(args_.spacetime, at, step),
                                        TapReader<S, Stage>{taps, earlier[j][v], j, v});
        });
    }

    template <int Stage, Edge Meets>
    __device__ __forceinline__ void compute(Index step, int slice, int wrapped_slice,
                                            AllTaps<S, Stage>& taps, const Cell (&earlier)[Y][V],
                                            Cell (&results)[Y][V]) const {
        if constexpr (S::mirrors && Meets == Edge::any)
            if (!HasMarks || args_.has_mirrors) mirror<Stage>(slice, taps);
        update<Stage>(step, wrapped_slice, taps, earlier, results);
        if constexpr (HasMarks && Meets == Edge::any)
            if (__builtin_expect(slice >= marked_.x && slice < marked_.y, 0))
                args_.marked.template apply<Stage, Y, V>(
                    position(0, 0, slice), step,
                    slice >= first_ && slice < end_ ? bits_of(yields_) : 0,
                    [&](int j, int v) -> auto& { return results[j][v]; });
    }

    template <int Level, Edge Meets>
    __device__ __forceinline__ void advance(int turn) {
        constexpr int stage = Level % T::stages, delay = S::flow.delay[Level];
        const int slice = turn - delay;
        if constexpr (S::ring == 0 && Level == S::ahead) fetch(turn + 1);
        if constexpr (S::flow.has_exchange(Level)) exchange<Level>();
        AllTaps<S, stage> taps{};
        for_each_index<0, S::numbers>([&](auto n) { gather<Level, n>(taps); });
        if constexpr (S::keeps_taps) last_taps_.template at<Level>() = taps;

        Cell earlier[Y][V]{}, results[Y][V];
        for_each_index<0, T::remembers ? Y * slot_count<Cell> : 0>([&](auto i) {
            constexpr int j = i % Y, n = i / Y;
            if constexpr (S::flow.is_remembered(n)) {
                const auto& run =
                    columns_.template at<S::flow.previous_source(Level, n), n, j, delay>();
                HALOGEN_UNROLL
                for (int v = 0; v < V; ++v) SlotAt<n>::of(earlier[j][v]) = run.get(v);
            }
        });
        compute<stage, Meets>(args_.step + Level / T::stages, slice, wrapped_slices_[delay], taps,
                              earlier, results);
        if constexpr (Level + 1 < S::levels && Meets != Edge::none)
            put_ghosts<Meets>(slice, results);
        for_each_index<0, Y>(
            [&](auto j) { pass_on<Level, j>(slice, results[j], Meets == Edge::none); });
    }

    /// Gives ghosts their face's value, and leaves layers nothing where they do not exist.
    template <Edge Meets>
    __device__ __forceinline__ void put_ghosts(int slice, Cell (&cells)[Y][V]) const {
        const Box& inside = args_.spacetime.inside;
        if constexpr (S::layered) {
            HALOGEN_UNROLL
            for (int i = 0; i < Y * V; ++i)
                for_each_layer<M>([&](const LayerRule& rule) {
                    if (!rule.holds(inside, position(i % V, i / V, slice)))
                        clear_fields(rule.fields, cells[i / V][i % V]);
                });
        }
        constexpr int axes = Meets == Edge::sides ? travel : T::dims;
        // A light tiling comes here only near ghosts, where a branch would cost more than it saves.
        if (S::is_light || has_ghosts_ || slice < inside.low[travel] ||
            slice >= inside.high[travel])
            args_.faces.template fill<axes, all_fields, T::layered>(inside, position(0, 0, slice),
                                                                    cells);
    }

    /// Keeps a row's results for later levels, and stores those that no later level writes.
    template <int Level, int J>
    __device__ __forceinline__ void pass_on(int slice, const Cell (&cells)[V], bool is_interior) {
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
        if (is_interior || (V == 1 ? x_ >= args_.box.low.x : is_whole_))
            store_all(std::true_type{});
        else if constexpr (V > 1)
            store_all(std::false_type{});
    }

    template <int N, bool Previous>
    __device__ __forceinline__ void store(auto whole, int row, int slice,
                                          const RunAt<N>& run) const {
        auto* array = static_cast<TypeAt<N>*>((Previous ? args_.out_previous : args_.out)[N]);
        if constexpr (whole && !S::template in_layer<N>) {
            run.store(array + index_of(row, slice));
        } else {
            HALOGEN_UNROLL
            for (int v = 0; v < V; ++v) {
                if (!whole && (x_ + v < args_.box.low.x || x_ + v >= args_.box.high.x)) continue;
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

    const Arguments& args_;
    char* shared_;
    Ring<S> ring_;
    int x_, y_;
    /// What the model is told, as wrapping a position takes a division. Slices are by lag.
    int wrapped_x_[V], wrapped_y_[Y], wrapped_slices_[last_delay + 1];
    int period_ = 0;        ///< Of the slices.
    int first_, end_;       ///< The slices to yield.
    int lowest_, highest_;  ///< The slices to load.
    int2 marked_{};         ///< The slices that may have marks.
    Offset column_;         ///< The first cell's index in slice 0.
    bool yields_[Y];
    bool is_whole_;    ///< Whether all of its run is in the box.
    bool has_ghosts_;  ///< In every slice.
    bool on_edge_;   ///< Whether every turn needs the code for edges. The same for the whole tile.
    int sheet_ = 0;  ///< The offset of this turn's half of shared memory.
    Columns<S> columns_{};
    LastTaps<S> last_taps_{};
};

template <class S, bool HasMarks>
__global__ void __launch_bounds__(32 * S::warps, S::blocks)
    fused_kernel(const __grid_constant__ ArgumentsOf<S> args) {
    extern __shared__ __align__(16) char shared[];
    Pipeline<S, HasMarks>(args, shared, blockIdx.x).run();
}

}  // namespace halogen::detail::cuda
