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
// It handles fixed faces and, at radius 1, mirrors. With a light tiling and few numbers, it also
// handles the other faces whose ghosts follow from the cell beside them. The stepper keeps it away
// from the rest.

#include <halogen/simulators/stepping/cuda/fused/edges.cuh>
#include <halogen/simulators/stepping/cuda/fused/mirrored_columns.cuh>
#include <halogen/simulators/stepping/cuda/fused/ring.cuh>
#include <halogen/simulators/stepping/cuda/fused/tile_part.cuh>

namespace halogen::detail::cuda {

/// One thread's trip with its tile. With `Maps`, the launch's rules make all ghosts. With marks, it
/// asks whether there are any.
template <class S, bool HasMarks, bool Maps>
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
    using Part = TilePart<S, HasMarks>;
    using Mirrored = MirroredColumns<S>;
    static constexpr bool mirrors_columns = HasMarks && S::mirrors_columns;
    static constexpr int V = S::V, Y = S::Y, travel = S::travel;
    static constexpr int last_delay = S::flow.delay[S::levels - 1];
    static constexpr bool is_3d = T::dims == 3;
    static constexpr bool passes_rows_late = S::is_light && S::sheet_bytes > 0;
    /// The code for mirrors and marks makes `Edge::any` so much slower that a third case pays.
    static constexpr bool has_side_code = HasMarks || (S::mirrors && !Maps);

public:
    __device__ __forceinline__ Pipeline(const Arguments& args, char* shared,
                                        typename Mirrored::Kept& kept, unsigned index)
        : args_(args),
          part_(args, index),
          shared_(shared),
          kept_(kept),
          ring_(shared + 2 * S::sheet_bytes, Part::warp()) {}

    /// A heavy tiling has no registers to spare for changing its code on the way.
    __device__ __forceinline__ void run() {
        if constexpr (HasMarks && !S::is_light)
            if (part_.marked.x >= part_.marked.y && !part_.meets_mirror)
                return take_trip<Edge::sides>();
        take_trip<Edge::any>();
    }

private:
    template <Edge Meets>
    __device__ __forceinline__ void take_trip() {
        constexpr ClosedRange slices = S::flow.computed.slices, loaded = S::flow.loaded.slices;
        lowest_ = max(args_.cells.low[travel], part_.first + loaded.low);
        highest_ = min(args_.cells.high[travel], part_.end + loaded.high) - 1;

        // Memory fills the columns that the first level reads, and then the levels follow.
        int turn = part_.first + slices.low - S::tile.filling;
        if constexpr (S::ring > 0) {
            HALOGEN_UNROLL
            for (int i = 0; i < Ring<S>::depth; ++i) start_loads(turn, i);
        } else {
            fetch<Meets>(turn);
#pragma unroll 1
            for (; turn < part_.first + slices.low; ++turn) {
                shift();
                fetch<Meets>(turn + 1);
            }
        }
        if constexpr (passes_rows_late) clear_sheet();
        HALOGEN_UNROLL
        for (int lag = 0; lag <= last_delay; ++lag)
            wrapped_slices_[lag] =
                args_.spacetime.wrapped(part_.position(0, 0, turn - 1 - lag))[travel];
        const Box& inside = args_.spacetime.inside;
        period_ = inside.low[travel] < 0 ? args_.spacetime.geometry.size[travel] : endless;
        const int end = part_.end + last_delay;
        if constexpr (S::is_light)
            take_light_turns(turn, end);
        else
            take_turns_until<Meets>(turn, end);
        if constexpr (S::ring > 0) ring_.drain();
    }

    /// Each kind of turn has a loop of its own, so that the others do not take its registers.
    __device__ __forceinline__ void take_light_turns(int turn, int end) {
        const Box& inside = args_.spacetime.inside;
        const bool takes_side_code = has_side_code && (S::keeps_gathered || !args_.has_mirrors);
#pragma unroll 1
        while (turn < end) {
            const int low = turn - last_delay, high = turn + S::turns;
            const bool at_end =
                T::dims > 1 && (low <= inside.low[travel] || high >= inside.high[travel]);
            const bool marked = HasMarks && low < part_.marked.y && high > part_.marked.x;
            int plain_end = min(end, inside.high[travel] - S::turns);
            if (HasMarks && high <= part_.marked.x)
                plain_end = min(plain_end, part_.marked.x - S::turns + 1);

            if (!part_.on_edge && !at_end && !marked)
                take_turns_until<Edge::none>(turn, plain_end);
            else if (!takes_side_code || at_end || marked)
                take_turns_until<Edge::any>(turn, part_.on_edge && !takes_side_code ? end : turn);
            else if constexpr (has_side_code)
                take_turns_until<Edge::sides>(turn, plain_end);
        }
    }

    /// It takes at least one pass of the loop.
    template <Edge Meets>
    __device__ __forceinline__ void take_turns_until(int& turn, int end) {
#pragma unroll 1
        do {
            take_turns<Meets>(turn, std::make_integer_sequence<int, S::levels>{});
            turn += S::turns;
        } while (turn < end);
    }

    /// It does without `for_each_index`, as nvcc optimises all its code again for each call
    /// between.
    template <Edge Meets, int... Level>
    __device__ __forceinline__ void take_turns(int first,
                                               std::integer_sequence<int, Level...> /*all*/) {
        // The code for mirrors and marks is long, and not worth nvcc's time for each turn.
        [[maybe_unused]] constexpr int copies =
            (HasMarks || S::mirrors) && Meets == Edge::any ? 1 : S::turns;
        if constexpr (S::ring > 0) ring_.template begin_turns<S::turns>();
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
    template <class C, Edge Meets = Edge::any>
    __device__ __forceinline__ const TypeAt<C::n>* address(int turn) const {
        const void* array = (C::source == from_memory ? args_.in : args_.previous)[C::n];
        const auto* numbers = static_cast<const TypeAt<C::n>*>(array);
        const int slice = max(min(turn - C::newest, highest_), lowest_);
        if constexpr (HasMarks && Meets == Edge::any && Mirrored::template loads_from_inside<C::n>)
            return part_.template run_inside_mirrors<C::row>(numbers, slice);
        else
            return part_.run_in(numbers, C::row, slice);
    }

    __device__ __forceinline__ void start_loads(int turn, int later) {
        ring_.start(later, columns_,
                    [&]<class C>(C& /*column*/) { return address<C>(turn + later); });
    }

    /// Loads a turn's slices straight into registers.
    template <Edge Meets>
    __device__ __forceinline__ void fetch(int turn) {
        columns_.for_each([&]<class C>(C& column) {
            if constexpr (C::source < 0) {
                if constexpr (S::template in_layer<C::n>) {
                    constexpr bool present = C::source == from_memory;
                    column.slices[C::size] = {};
                    HALOGEN_UNROLL
                    for (int v = 0; v < V; ++v) {
                        constexpr auto role = present ? &FieldBuffers::in : &FieldBuffers::previous;
                        const auto place =
                            part_.template in_strip<C::n>(v, C::row, turn - C::newest);
                        column.slices[C::size].set(v, place.exists
                                                          ? *place.template at<role>(SlotAt<C::n>{})
                                                          : TypeAt<C::n>{});
                    }
                } else {
                    column.slices[C::size].load(address<C, Meets>(turn));
                }
            }
        });
    }

    /// Rows that are passed late are read in the first turn before anybody has written them. A
    /// model may index a table by a cell, so they must not hold whatever was left there.
    __device__ __forceinline__ void clear_sheet() const {
#pragma unroll 1
        for (int i = 32 * Part::warp() + static_cast<int>(threadIdx.x); i < S::sheet_bytes / 4;
             i += 32 * S::warps)
            reinterpret_cast<unsigned*>(shared_)[i] = 0;
        __syncthreads();
    }

    /// Passes rows between warps. Those at the tile's edge take their own in place of the missing.
    template <int Level, Edge Meets>
    __device__ __forceinline__ void exchange([[maybe_unused]] int turn) {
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
            const int row = 32 * Part::warp();
            rows[row] = columns_.template at<C::source, C::n, wrap(C::row, Y), lag>();
        };
        const auto take = [&]<class C>(C& column, RunAt<C::n>* rows) {
            constexpr int apart = round_down(C::row, Y) / Y;
            column.slices[0] = rows[32 * (apart < 0 ? max(Part::warp() + apart, 0)
                                                    : min(Part::warp() + apart, S::warps - 1))];
            if constexpr (mirrors_columns && Meets == Edge::any)
                Mirrored::fill_before(args_.mirrors, turn, column);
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
    __device__ __forceinline__ void gather(Gathered<S, Level % T::stages, N>& gathered) {
        using These = Gathered<S, Level % T::stages, N>;
        for_each_index<0, These::count>([&](auto i) {
            constexpr Coord at = These::place(i), next = at + Coord{0, 0, 1};
            constexpr int lanes = (at.x & -V) / V;
            if constexpr (These::has(at) && These::is_kept(at)) {
                constexpr int was = These::index(next);
                gathered.values[i] = last_gathered_.template value<Level, N, was>();
            } else if constexpr (These::has(at)) {
                const auto& run = columns_.template at<S::flow.source(Level, N), N, at.y,
                                                       S::flow.delay[Level] - at.z>();
                gathered.values[i] = run.get(at.x & (V - 1), lanes);
                if constexpr (mirrors_columns)
                    Mirrored::template across_x<Level % T::stages, N, at.x>(
                        args_.mirrors, part_.x, run, gathered.values[i]);
            }
        });
    }

    /// All steps share these two, so that nvcc simplifies them once.
    template <int Stage>
    __device__ __forceinline__ void update(Index step, int wrapped_slice,
                                           const AllGathered<S, Stage>& gathered,
                                           const Cell (&earlier)[Y][V],
                                           Cell (&results)[Y][V]) const {
        for_each_index<0, Y * V>([&](auto i) {
            constexpr int j = i / V, v = i % V;
            const Coord at = is_3d ? Coord{part_.wrapped_x[v], part_.wrapped_y[j], wrapped_slice}
                                   : Coord{part_.wrapped_x[v], wrapped_slice};
            results[j][v] =
                Update<M, Stage>::apply(args_.model.template get<HasMarks>(part_.member), {},
                                        Place(args_.spacetime, at, step, part_.member),
                                        GatheredReader<S, Stage>{gathered, earlier[j][v], j, v});
        });
    }

    template <int Stage, Edge Meets>
    __device__ __forceinline__ void compute(Index step, int slice, int wrapped_slice,
                                            AllGathered<S, Stage>& gathered,
                                            const Cell (&earlier)[Y][V],
                                            Cell (&results)[Y][V]) const {
        if constexpr (S::mirrors &&
                      (Meets == Edge::any || (Meets == Edge::sides && S::keeps_gathered))) {
            constexpr bool may_map = Maps || (HasMarks && takes_rules<M>);
            if (Maps || (may_map && args_.has_rules))
                mirror<S, Stage, Meets, may_map>(args_, part_.position(0, 0, slice), gathered);
            else if ((!HasMarks && Meets == Edge::any) || args_.has_mirrors)
                mirror<S, Stage, Meets, false>(args_, part_.position(0, 0, slice), gathered);
        }
        update<Stage>(step, wrapped_slice, gathered, earlier, results);
        if constexpr (HasMarks && Meets == Edge::any)
            if (__builtin_expect(slice >= part_.marked.x && slice < part_.marked.y, 0))
                args_.marked.template apply<Stage, Y, V>(
                    part_.member, part_.position(0, 0, slice), step,
                    slice >= part_.first && slice < part_.end ? bits_of(part_.yields) : 0,
                    [&](int j, int v) -> auto& { return results[j][v]; });
    }

    template <int Level, Edge Meets>
    __device__ __forceinline__ void advance(int turn) {
        constexpr int stage = Level % T::stages, delay = S::flow.delay[Level];
        const int slice = turn - delay;
        if constexpr (S::ring == 0 && Level == S::ahead) fetch<Meets>(turn + 1);
        if constexpr (S::flow.has_exchange(Level)) exchange<Level, Meets>(turn);
        AllGathered<S, stage> gathered{};
        for_each_index<0, S::numbers>([&](auto n) { gather<Level, n>(gathered); });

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
        compute<stage, Meets>(args_.step + Level / T::stages, slice, wrapped_slices_[delay],
                              gathered, earlier, results);
        if constexpr (S::keeps_gathered) last_gathered_.template at<Level>() = gathered;
        if constexpr (Level + 1 < S::levels && !S::is_light)
            put_ghosts<S>(args_, part_.position(0, 0, slice), part_.has_ghosts, results);
        if constexpr (Level + 1 < S::levels && S::is_light && Meets != Edge::none && !Maps)
            keep_ghosts<S, stage, Meets>(args_, part_.position(0, 0, slice), gathered, results);
        for_each_index<0, Y>(
            [&](auto j) { pass_on<Level, j>(slice, results[j], Meets == Edge::none); });
        if constexpr (mirrors_columns && Meets == Edge::any && Level + 1 < S::levels) {
            if (part_.has_mirror_row)
                Mirrored::template across_y<Level>(args_.mirrors, part_.y,
                                                   shared_ + 2 * S::sheet_bytes + sheet_ / S::warps,
                                                   columns_);
            if constexpr (T::dims > 1)
                Mirrored::template along_trip<Level>(args_.mirrors, turn, kept_, columns_);
        }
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
        const bool is_yielded = part_.yields[J] & (slice >= part_.first) & (slice < part_.end);
        if (!S::is_light && !is_yielded) return;
        const auto store_all = [&](auto whole, bool wanted) {
            for_each_index<0, slot_count<Cell>>([&](auto n) {
                if constexpr (S::flow.lasts(n) && S::flow.source(S::levels, n) == Level)
                    store<n, false>(whole, wanted, J, slice, runs.template at<n>());
                if constexpr (S::flow.is_remembered(n) && Level + 1 == S::levels) {
                    constexpr int start = S::flow.previous_source(S::levels, n);
                    store<n, true>(whole, wanted, J, slice,
                                   columns_.template at<start, n, J, delay>());
                    if constexpr (S::flow.source(S::levels, n) < 0)
                        store<n, false>(whole, wanted, J, slice,
                                        columns_.template at<from_memory, n, J, delay>());
                }
            });
        };
        const bool is_whole = is_interior || (V == 1 ? part_.x >= args_.box.low.x : part_.is_whole);
        if constexpr (S::is_light) {
            store_all(std::true_type{}, is_yielded && is_whole);
            if (is_yielded && !is_whole) store_all(std::false_type{}, true);
        } else if (is_whole) {
            store_all(std::true_type{}, true);
        } else if constexpr (V > 1) {
            store_all(std::false_type{}, true);
        }
    }

    /// Only a whole run outside the layers may be not `wanted`.
    template <int N, bool Previous>
    __device__ __forceinline__ void store(auto whole, bool wanted, int row, int slice,
                                          const RunAt<N>& run) const {
        auto* array = static_cast<TypeAt<N>*>((Previous ? args_.out_previous : args_.out)[N]);
        if constexpr (whole && !S::template in_layer<N>) {
            run.store_if(wanted, part_.run_in(array, row, slice));
        } else {
            HALOGEN_UNROLL
            for (int v = 0; v < V; ++v) {
                if (!whole && (part_.x + v < args_.box.low.x || part_.x + v >= args_.box.high.x))
                    continue;
                if constexpr (S::template in_layer<N>) {
                    constexpr auto role =
                        Previous ? &FieldBuffers::out_previous : &FieldBuffers::out;
                    const auto place = part_.template in_strip<N>(v, row, slice);
                    if (place.exists) *place.template at<role>(SlotAt<N>{}) = run.get(v);
                } else {
                    part_.run_in(array, row, slice)[v] = run.get(v);
                }
            }
        }
    }

    const Arguments& args_;
    const Part part_;
    char* shared_;
    typename Mirrored::Kept& kept_;
    Ring<S> ring_;
    /// What the model is told, by lag, as wrapping a position takes a division.
    int wrapped_slices_[last_delay + 1];
    int period_ = 0;        ///< Of the slices.
    int lowest_, highest_;  ///< The slices to load.
    int sheet_ = 0;         ///< The offset of this turn's half of shared memory.
    Columns<S> columns_{};
    LastGathered<S> last_gathered_{};
};

template <class S, bool HasMarks, bool Maps = false>
__global__ void __launch_bounds__(32 * S::warps, S::blocks)
    fused_kernel(const __grid_constant__ ArgumentsOf<S> args) {
    extern __shared__ __align__(16) char shared[];
    typename MirroredColumns<S>::Kept kept;
    Pipeline<S, HasMarks, Maps>(args, shared, kept, blockIdx.x).run();
}

}  // namespace halogen::detail::cuda
