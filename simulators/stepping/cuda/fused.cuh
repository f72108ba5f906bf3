#pragma once

// Several steps in one trip through memory. A tile travels along the slowest axis, and each thread
// keeps a few slices of every time level in registers. Neighbours in x come by shuffle and, in 3-D,
// those in y through shared memory. A model's offsets are constants once `update` is inlined, so
// the window is never indexed at run time, and what the model does not read is never kept.
//
// Cells near a tile's edge are computed from made-up neighbours and thrown away, so tiles overlap.
// It handles fixed faces and, at radius 1, mirrors; the stepper keeps it away from the others.

#include <cuda_pipeline_primitives.h>

#include <halogen/simulators/stepping/cuda/sweep.cuh>
#include <halogen/simulators/stepping/cuda/window.cuh>

namespace halogen::detail::cuda {

/// What a stretch of slices has: no ghosts, fixed ones, or any of those, mirrors and marks. Each
/// case has its own code, so that the interior's is lean. Marks cost registers even so, and only a
/// second instance of the kernel has them.
enum class Edge { none, fixed, any };

/// One thread's part of a tile.
template <class S, bool HasMarks>
class Pipeline {
    using M = typename S::Model;
    using Cell = typename S::Cell;
    using Shared = SharedMemory<S>;
    using CellRow = typename Shared::CellRow;
    using MediumRow = typename Shared::MediumRow;
    static constexpr int V = S::V, Y = S::Y, RX = S::RX, RY = S::RY, travel = S::travel;
    using Slice = Carried<M>[Y][V];

public:
    __device__ __forceinline__ Pipeline(const FusedJob<M>& job, char* shared, unsigned tile)
        : job_(job), shared_(shared) {
        const Box& box = job.box;
        const auto [in_row, column] = place_of(tile, job.tiles_x, job.tiles);
        const int left = aligned_x<V>(job.in.layout, box.low.x) - S::margin_x +
                         static_cast<int>(in_row) * S::useful_x;
        const int top =
            box.low.y - S::margin_y + static_cast<int>(column % job.tiles_y) * S::useful_y;
        const int in_x = static_cast<int>(threadIdx.x) * V, in_y = warp() * Y;
        x_ = left + in_x;
        y_ = S::dims == 3 ? top + in_y : 0;
        first_ = box.low[travel] + static_cast<int>(column / job.tiles_y) * job.chunk;
        end_ = min(first_ + job.chunk, box.high[travel]);

        const Box& inside = job.spacetime.inside;
        on_edge_ = left < inside.low.x || left + 32 * V > inside.high.x ||
                   (S::dims == 3 && (top < inside.low.y || top + S::warps * Y > inside.high.y));
        // Only the code for edges stores part of a run.
        const int right = left + S::margin_x + S::useful_x;
        on_edge_ = on_edge_ || left + S::margin_x < box.low.x ||
                   (right > box.high.x && aligned_x<V>(job.in.layout, box.high.x) != box.high.x);
        const bool yields = in_x >= S::margin_x && x_ < min(right, box.high.x);
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j)
            yields_[j] = yields && (S::dims < 3 ||
                                    (in_y + j >= S::margin_y &&
                                     y_ + j < min(top + S::margin_y + S::useful_y, box.high.y)));

        constexpr int reach = S::levels * S::RS;
        const Box all{{left, S::dims == 3 ? top : 0},
                      {left + 32 * V, S::dims == 3 ? top + S::warps * Y : 1, 1}};
        if constexpr (HasMarks)
            marked_ =
                job.marked.range_in(with_range(all, travel, first_ - reach, end_ + reach), travel);

        // A thread wholly outside the arrays reads their nearest cells instead.
        const Box& cells = job.cells;
        const Strides& layout = job.in.layout;
        column_ = layout.index(
            {max(min(x_, aligned_x<V>(layout, cells.high.x - 1)),
                 aligned_x<V>(layout, cells.low.x)),
             S::dims == 3 ? max(min(y_, cells.high.y - 1), cells.low.y - (Y - 1)) : 0});
    }

    __device__ __forceinline__ void run() {
        int slice = first_ - S::levels * S::RS;
        HALOGEN_UNROLL
        for (int i = 0; i < S::ahead; ++i) fetch(slice + i, i);
        if constexpr (RY > 0) clear_rims();

        const Box& inside = job_.spacetime.inside;
        constexpr int delay = S::levels * S::lag;
        for (; slice < end_ + delay; slice += S::slices) {
            const bool edge =
                on_edge_ || (S::dims > 1 && (slice - delay <= inside.low[travel] ||
                                             slice + S::slices > inside.high[travel]));
            const bool marked =
                HasMarks && slice - delay < marked_.y && slice + S::slices > marked_.x;
            if (!edge && !marked)
                take_slices<Edge::none>(slice);
            else if (!HasMarks && (RX != 1 || !job_.has_mirrors))
                take_slices<HasMarks ? Edge::any : Edge::fixed>(slice);
            else if constexpr (HasMarks || RX == 1)
                take_slices<Edge::any>(slice);
        }
        __pipeline_wait_prior(0);
    }

private:
    /// Which tile of its row it is, and which row. Tiles on the edges in x are slower, and in 2-D
    /// tiles are few and long, so there the first and the last two of every row start first.
    __device__ __forceinline__ static uint2 place_of(unsigned tile, unsigned per_row,
                                                     unsigned tiles) {
        constexpr unsigned edges = 3;
        if (S::dims != 2 || per_row <= edges) return {tile % per_row, tile / per_row};
        const unsigned early = tiles / per_row * edges, inner = per_row - edges;
        if (tile < early) return {(tile % edges + inner + 1) % per_row, tile / edges};
        return {(tile - early) % inner + 1, (tile - early) / inner};
    }

    __device__ __forceinline__ static int warp() {
        return S::warps > 1 ? static_cast<int>(threadIdx.y) : 0;
    }

    __device__ __forceinline__ Coord position(int v, int j, int slice) const {
        return S::dims == 3 ? Coord{x_ + v, y_ + j, slice}
                            : Coord{x_ + v, S::dims == 2 ? slice : 0};
    }

    __device__ __forceinline__ char* input_row(int ring, int j) const {
        return shared_ + ring * Shared::input_slice + (warp() * Y + j) * Shared::input_row;
    }

    /// Scratch is not fetched: it reads as zero until a stage has written it.
    template <class Row, class T>
    __device__ __forceinline__ void fetch_row(char* row, const Arrays<T>& from, Index index) const {
        Row::for_each_piece(row, [&](auto slot, int v, auto& piece) {
            if (std::is_same_v<T, Cell> && has_field(S::T::scratch, slot.field)) return;
            const void* source = from.at(slot, job_.in.layout, index + v);
#ifdef __CUDA_ARCH__
            if constexpr (sizeof piece >= 4)
                __pipeline_memcpy_async(&piece, source, sizeof piece);
            else
#endif
                piece = *static_cast<const std::remove_reference_t<decltype(piece)>*>(source);
        });
    }

    __device__ __forceinline__ Index index_of(int j, int slice) const {
        const Strides& layout = job_.in.layout;
        return column_ + (slice * (S::dims == 3 ? layout.slice : layout.row) + j * layout.row);
    }

    /// Starts a slice on its way. Outside the arrays, the nearest stands in.
    __device__ __forceinline__ void fetch(int slice, int ring) const {
        const int last = min(job_.cells.high[travel], end_ + S::levels * S::RS) - 1;
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j) {
            const Index index = index_of(j, max(min(slice, last), job_.cells.low[travel]));
            char* row = input_row(ring, j);
            fetch_row<CellRow>(row, job_.in.cell, index);
            fetch_row<MediumRow>(row + CellRow::bytes, job_.in.medium, index);
            if constexpr (S::T::remembers)
                fetch_row<CellRow>(row + Shared::rim_row, job_.in.previous, index);
        }
        __pipeline_commit();
    }

    __device__ __forceinline__ void load(int slice, Slice& cells) {
        fetch(slice + S::ahead, ring_ == 0 ? S::ahead : ring_ - 1);
        __pipeline_wait_prior(S::ahead);
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j) {
            char* row = input_row(ring_, j);
            read_row(row, [&](int v) -> auto& { return cells[j][v]; });
            if constexpr (S::T::remembers)
                CellRow::read(row + Shared::rim_row,
                              [&](int v) -> auto& { return cells[j][v].previous; });
        }
        ring_ = ring_ == S::ahead ? 0 : ring_ + 1;
    }

    template <class At>
    __device__ __forceinline__ static void read_row(char* row, At at) {
        CellRow::read(row, [&](int v) -> auto& { return at(v).cell; });
        if constexpr (has_medium<M>)
            MediumRow::read(row + CellRow::bytes, [&](int v) -> auto& { return at(v).medium; });
    }

    template <class At>
    __device__ __forceinline__ static void write_row(char* row, At at) {
        CellRow::write(row, [&](int v) -> auto& { return at(v).cell; });
        if constexpr (has_medium<M>)
            MediumRow::write(row + CellRow::bytes, [&](int v) -> auto& { return at(v).medium; });
    }

    __device__ __forceinline__ char* rim_row(int copy, int level, int of_warp, int row) const {
        return shared_ + Shared::inputs + copy + level * Shared::rim_level +
               of_warp * Shared::rim_warp + row * Shared::rim_row;
    }

    /// The first slice reads rims that nobody has written.
    __device__ __forceinline__ void clear_rims() const {
        Visible<M> zeros[V]{};
#pragma unroll 1
        for (int row = 0; row < S::levels * 2 * RY; ++row)
            write_row(rim_row(0, row / (2 * RY), warp(), row % (2 * RY)),
                      [&](int v) -> auto& { return zeros[v]; });
        __syncthreads();
    }

    /// Gives the window the neighbouring warps' rows, and passes on those for the next slice.
    __device__ __forceinline__ void share_rims(int level, int phase) {
        Window<S>& window = windows_[level];

        HALOGEN_UNROLL
        for (int r = 0; r < RY; ++r) {
            const auto row = [&](int age, int y) {
                return [&window, phase, age, y](int v) -> auto& {
                    return window.at(phase, age, y, v);
                };
            };
            read_row(rim_row(rims_, level, max(warp() - 1, 0), RY + r), row(S::shared, r - RY));
            read_row(rim_row(rims_, level, min(warp() + 1, S::warps - 1), r),
                     row(S::shared, Y + r));
            write_row(rim_row(Shared::rims - rims_, level, warp(), r), row(S::shared - 1, r));
            write_row(rim_row(Shared::rims - rims_, level, warp(), RY + r),
                      row(S::shared - 1, Y - RY + r));
        }
    }

    /// Puts `cells` into a level, and replaces them with the slice that comes out of it.
    template <int Stage, Edge Ghosts>
    __device__ __forceinline__ void advance(int step, int phase, int slice_in, Slice& cells) {
        const int level = step * S::T::stages + Stage;
        const int slice = slice_in - (level + 1) * S::lag;
        Window<S>& window = windows_[level];
        HALOGEN_UNROLL
        for (int i = 0; i < Y * V; ++i) window.own(phase, 0, i / V, i % V) = cells[i / V][i % V];
        if constexpr (RY > 0) share_rims(level, phase);
        window.shuffle(phase);
        if constexpr (Ghosts == Edge::any && RX == 1)
            if (!HasMarks || job_.has_mirrors)
                window.mirror(phase, position(0, 0, slice), job_.mirrors);

        HALOGEN_UNROLL
        for (int i = 0; i < Y * V; ++i) {
            const int j = i / V, v = i % V;
            const Coord p = position(v, j, slice);
            const Cell updated =
                job_.template updated<Stage>(p, step, WindowReader<S>{window, phase, j, v});
            Carried<M>& next = cells[j][v];
            next = window.own(phase, S::lag, j, v);
            next.template move_on<Stage>();
            // A fixed ghost keeps the value that it has in memory.
            if constexpr (Ghosts == Edge::none) {
                next.cell = updated;
            } else {
                copy_if(!job_.is_ghost(p), next.cell, updated);
                job_.fill_scratch(p, next.cell);
            }
        }
        if constexpr (HasMarks && Ghosts == Edge::any)
            if (__builtin_expect(slice >= marked_.x && slice < marked_.y, 0))
                mark<Stage>(step, slice, cells);
        if constexpr (Stage + 1 < S::T::stages)
            advance<Stage + 1, Ghosts>(step, phase, slice_in, cells);
    }

    template <int Stage>
    __device__ __forceinline__ void mark(int step, int slice, Slice& cells) const {
        job_.marked.template apply<Stage, Y, V>(
            position(0, 0, slice), job_.step + step,
            slice >= first_ && slice < end_ ? bits_of(yields_) : 0,
            [&](int j, int v) -> auto& { return cells[j][v].cell; });
    }

    template <Edge Ghosts>
    __device__ __forceinline__ void store(int slice, const Slice& cells) const {
        if (slice < first_ || slice >= end_) return;
        const bool whole =
            Ghosts == Edge::none || (x_ >= job_.box.low.x && x_ + V <= job_.box.high.x);
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j) {
            if (!yields_[j]) continue;
            const auto put = [&](const Arrays<Cell>& out, bool previous) {
                Cell run[V];
                HALOGEN_UNROLL
                for (int v = 0; v < V; ++v)
                    run[v] = previous ? cells[j][v].earlier() : cells[j][v].cell;
                store_run(out, changed_fields<M>, job_.in.layout, index_of(j, slice), run, whole,
                          x_, job_.box.low.x, job_.box.high.x);
            };
            put(job_.out, false);
            if constexpr (S::T::remembers) put(job_.out_previous, true);
        }
    }

    /// One turn of the windows.
    template <Edge Ghosts>
    __device__ __forceinline__ void take_slices(int first) {
        HALOGEN_UNROLL
        for (int phase = 0; phase < S::slices; ++phase) {
            Slice cells{};
            load(first + phase, cells);
            HALOGEN_UNROLL
            for (int step = 0; step < S::steps; ++step)
                advance<0, Ghosts>(step, phase, first + phase, cells);
            store<Ghosts>(first + phase - S::levels * S::lag, cells);
            if constexpr (RY > 0) {
                rims_ = Shared::rims - rims_;
                __syncthreads();
            }
        }
    }

    const FusedJob<M>& job_;
    char* shared_;
    int x_, y_;
    int first_, end_;  ///< The slices to yield.
    int2 marked_{};    ///< The slices that may have marks. The same for all of its threads.
    bool on_edge_;  ///< Whether the tile has ghosts in every slice. The same for all its threads.
    Index column_;  ///< The first cell's index in slice 0.
    bool yields_[Y];
    int ring_ = 0;  ///< The next slice's place in the ring.
    int rims_ = 0;  ///< The offset of the rims to read.
    Window<S> windows_[S::levels]{};
};

template <class M, int Which, bool HasMarks>
__global__ void __launch_bounds__(32 * FusedShape<M, Which>::warps, FusedShape<M, Which>::blocks)
    fused_kernel(const __grid_constant__ FusedJob<M> job) {
    using S = FusedShape<M, Which>;
    extern __shared__ __align__(16) char shared[];
    Pipeline<S, HasMarks>(job, shared, blockIdx.x).run();
}

}  // namespace halogen::detail::cuda
