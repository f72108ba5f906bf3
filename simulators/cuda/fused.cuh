#pragma once

// Several steps in one trip through memory. A tile travels along the slowest axis, and each thread
// keeps a few slices of every time level in registers. Neighbours in x come by shuffle and, in 3-D,
// those in y through shared memory. A model's offsets are constants once `update` is inlined, so
// the window is never indexed at run time, and what the model does not read is never kept.
//
// Cells near a tile's edge are computed from made-up neighbours and thrown away, so tiles overlap.
// Of the boundaries, only fixed faces are handled here; the stepper keeps it away from the others.

#include <cuda_pipeline_primitives.h>

#include <halogen/simulators/cuda/fused_shape.cuh>
#include <halogen/simulators/cuda/sweep.cuh>

namespace halogen::detail::cuda {

/// All that passes with a cell from one level to the next.
template <class M>
struct Carried {
    typename M::Cell cell;
    typename M::Cell previous;
    typename M::Cell start;  ///< The cell when this step began: the next step's `previous`.
    MediumOf<M> medium;
};

/// One thread's slices of one level, with the neighbouring threads' cells around them. They rotate
/// with `phase`, so that nothing moves between registers.
template <class S>
struct Window {
    Carried<typename S::Model> cells[S::slices][S::Y + 2 * S::RY][S::V + 2 * S::RX];

    HALOGEN_FN auto& at(int phase, int age, int y, int x) {
        return cells[(phase + S::slices - age) % S::slices][y + S::RY][x + S::RX];
    }
};

template <class S>
struct WindowReader {
    Window<S>& window;
    int phase, y, x;

    HALOGEN_FN const auto& at(Coord offset) const {
        return window.at(phase, S::lag - offset[S::travel], y + (S::dims == 3 ? offset.y : 0),
                         x + offset.x);
    }
    HALOGEN_FN typename S::Cell cell(Coord offset) const { return at(offset).cell; }
    HALOGEN_FN typename S::Medium medium(Coord offset) const { return at(offset).medium; }
    HALOGEN_FN typename S::Cell previous() const { return at(Coord{}).previous; }
};

template <class T>
__device__ __forceinline__ T from_lane(T value, int lanes_up) {
    for_each_slot<T>([&](auto slot) {
#ifdef __CUDA_ARCH__
        auto& number = slot.of(value);
        using Type = typename decltype(slot)::Type;
        number = static_cast<Type>(lanes_up < 0 ? __shfl_up_sync(~0U, +number, -lanes_up)
                                                : __shfl_down_sync(~0U, +number, lanes_up));
#endif
    });
    return value;
}

/// One thread's part of a tile.
template <class S>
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
        const unsigned column = tile / job.tiles_x;
        const int left = aligned_x<V>(job.in.layout, box.low.x) - S::margin_x +
                         static_cast<int>(tile % job.tiles_x) * S::useful_x;
        const int top =
            box.low.y - S::margin_y + static_cast<int>(column % job.tiles_y) * S::useful_y;
        const int in_x = static_cast<int>(threadIdx.x) * V,
                  in_y = static_cast<int>(threadIdx.y) * Y;
        x_ = left + in_x;
        y_ = S::dims == 3 ? top + in_y : 0;
        first_ = box.low[travel] + static_cast<int>(column / job.tiles_y) * job.chunk;
        end_ = min(first_ + job.chunk, box.high[travel]);

        const Box& inside = job.context.inside;
        on_edge_ = left < inside.low.x || left + 32 * V > inside.high.x ||
                   (S::dims == 3 && (top < inside.low.y || top + S::warps * Y > inside.high.y));
        whole_ = x_ >= box.low.x && x_ + V <= box.high.x;
        const bool yields =
            in_x >= S::margin_x && in_x < S::margin_x + S::useful_x && x_ < box.high.x;
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j)
            yields_[j] =
                yields && (S::dims < 3 || (in_y + j >= S::margin_y && y_ + j < box.high.y &&
                                           in_y + j < S::margin_y + S::useful_y));
    }

    __device__ __forceinline__ void run() {
        int slice = first_ - S::levels * S::RS;
        HALOGEN_UNROLL
        for (int i = 0; i < S::ahead; ++i) fetch(slice + i, i);
        if constexpr (RY > 0) clear_rims();

        const Box& inside = job_.context.inside;
        constexpr int delay = S::levels * S::lag;
        for (; slice < end_ + delay; slice += S::slices) {
            if (on_edge_ || (S::dims > 1 && (slice - delay < inside.low[travel] ||
                                             slice + S::slices > inside.high[travel])))
                take_slices<true>(slice);
            else
                take_slices<false>(slice);
        }
        __pipeline_wait_prior(0);
    }

private:
    __device__ __forceinline__ Coord position(int v, int j, int slice) const {
        return S::dims == 3 ? Coord{x_ + v, y_ + j, slice}
                            : Coord{x_ + v, S::dims == 2 ? slice : 0};
    }

    __device__ __forceinline__ char* input_row(int ring, int j) const {
        return shared_ + ring * Shared::input_slice + (threadIdx.y * Y + j) * Shared::input_row;
    }

    template <class Row, class T>
    __device__ __forceinline__ void fetch_row(char* row, const Arrays<T>& from, Index index) const {
        Row::for_each_piece(row, [&](auto slot, int v, auto& piece) {
            const void* source = from.at(slot, job_.in.layout, index + v);
#ifdef __CUDA_ARCH__
            if constexpr (sizeof piece >= 4)
                __pipeline_memcpy_async(&piece, source, sizeof piece);
            else
#endif
                piece = *static_cast<const std::remove_reference_t<decltype(piece)>*>(source);
        });
    }

    /// Starts a slice on its way. Outside the arrays, the nearest cells stand in.
    __device__ __forceinline__ void fetch(int slice, int ring) const {
        const Box& cells = job_.cells;
        const Strides& layout = job_.in.layout;
        const int last = min(cells.high[travel], end_ + S::levels * S::RS) - 1;
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j) {
            Coord p{max(min(x_, aligned_x<V>(layout, cells.high.x - 1)),
                        aligned_x<V>(layout, cells.low.x))};
            if constexpr (S::dims == 3) p.y = max(min(y_ + j, cells.high.y - 1), cells.low.y);
            p[travel] = max(min(slice, last), cells.low[travel]);
            const Index index = layout.index(p);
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
        MediumRow::read(row + CellRow::bytes, [&](int v) -> auto& { return at(v).medium; });
    }

    template <class At>
    __device__ __forceinline__ static void write_row(char* row, At at) {
        CellRow::write(row, [&](int v) -> auto& { return at(v).cell; });
        MediumRow::write(row + CellRow::bytes, [&](int v) -> auto& { return at(v).medium; });
    }

    __device__ __forceinline__ char* rim_row(int copy, int level, int warp, int row) const {
        return shared_ + Shared::inputs + copy + level * Shared::rim_level +
               warp * Shared::rim_warp + row * Shared::rim_row;
    }

    /// The first slice reads rims that nobody has written.
    __device__ __forceinline__ void clear_rims() const {
        Carried<M> zeros[V]{};
#pragma unroll 1
        for (int row = 0; row < S::levels * 2 * RY; ++row)
            write_row(rim_row(0, row / (2 * RY), threadIdx.y, row % (2 * RY)),
                      [&](int v) -> auto& { return zeros[v]; });
        __syncthreads();
    }

    /// Gives the window the neighbouring threads' cells. It comes before `update`, which may read
    /// them in a branch that only some lanes take.
    __device__ __forceinline__ void share(int level, int phase) {
        Window<S>& window = windows_[level];
        const int warp = static_cast<int>(threadIdx.y);
        HALOGEN_UNROLL
        for (int r = 0; r < RY; ++r) {
            const auto row = [&](int age, int y) {
                return [&window, phase, age, y](int v) -> auto& {
                    return window.at(phase, age, y, v);
                };
            };
            read_row(rim_row(rims_, level, max(warp - 1, 0), RY + r), row(S::shared, r - RY));
            read_row(rim_row(rims_, level, min(warp + 1, S::warps - 1), r), row(S::shared, Y + r));
            write_row(rim_row(Shared::rims - rims_, level, warp, r), row(S::shared - 1, r));
            write_row(rim_row(Shared::rims - rims_, level, warp, RY + r),
                      row(S::shared - 1, Y - RY + r));
        }
        constexpr int corners = S::T::diagonals ? RY : 0;
        HALOGEN_UNROLL
        for (int y = -corners; y < Y + corners; ++y) {
            HALOGEN_UNROLL
            for (int i = 0; i < 2 * RX; ++i) {
                const int x = i < RX ? i - RX : V + i - RX;
                const auto& source = window.at(phase, S::shared, y, x & (V - 1));
                auto& copy = window.at(phase, S::shared, y, x);
                copy.cell = from_lane(source.cell, (x & -V) / V);
                copy.medium = from_lane(source.medium, (x & -V) / V);
            }
        }
    }

    /// Puts `cells` into a level, and replaces them with the slice that comes out of it.
    template <int Stage, bool Edge>
    __device__ __forceinline__ void advance(int step, int phase, int slice_in, Slice& cells) {
        const int level = step * S::T::stages + Stage;
        const int slice = slice_in - (level + 1) * S::lag;
        Window<S>& window = windows_[level];
        HALOGEN_UNROLL
        for (int i = 0; i < Y * V; ++i) window.at(phase, 0, i / V, i % V) = cells[i / V][i % V];
        share(level, phase);

        HALOGEN_UNROLL
        for (int i = 0; i < Y * V; ++i) {
            const int j = i / V, v = i % V;
            const WindowReader<S> reader{window, phase, j, v};
            const Coord p = position(v, j, slice);
            Carried<M> next = reader.at(Coord{});
            if constexpr (Stage == 0) next.start = next.cell;
            const Cell updated = Update<M, Stage>::apply(
                job_.model.get(), {},
                Place(job_.context, job_.context.wrapped(p), job_.step + step), reader);
            // A fixed ghost keeps the value that it has in memory.
            const bool ghost = Edge && is_ghost(p);
            for_each_slot<Cell>([&](auto slot) {
                slot.of(next.cell) = ghost ? slot.of(next.cell) : slot.of(updated);
            });
            if constexpr (Stage == S::T::stages - 1) next.previous = next.start;
            cells[j][v] = next;
        }
        if constexpr (Stage + 1 < S::T::stages)
            advance<Stage + 1, Edge>(step, phase, slice_in, cells);
    }

    __device__ __forceinline__ bool is_ghost(Coord p) const {
        const Box& inside = job_.context.inside;
        bool ghost = false;
        HALOGEN_UNROLL
        for (int axis = 0; axis < S::dims; ++axis)
            ghost |= (p[axis] < inside.low[axis]) | (p[axis] >= inside.high[axis]);
        return ghost;
    }

    __device__ __forceinline__ void store(int slice, const Slice& cells) const {
        if (slice < first_ || slice >= end_) return;
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j) {
            if (!yields_[j]) continue;
            const auto put = [&](const Arrays<Cell>& out, bool previous) {
                Cell run[V];
                HALOGEN_UNROLL
                for (int v = 0; v < V; ++v)
                    run[v] = previous ? cells[j][v].previous : cells[j][v].cell;
                store_run(out, S::changed, job_.in.layout,
                          job_.in.layout.index(position(0, j, slice)), run, whole_, x_,
                          job_.box.low.x, job_.box.high.x);
            };
            put(job_.out, false);
            if constexpr (S::T::remembers) put(job_.out_previous, true);
        }
    }

    /// One turn of the windows.
    template <bool Edge>
    __device__ __forceinline__ void take_slices(int first) {
        HALOGEN_UNROLL
        for (int phase = 0; phase < S::slices; ++phase) {
            Slice cells{};
            load(first + phase, cells);
            HALOGEN_UNROLL
            for (int step = 0; step < S::steps; ++step)
                advance<0, Edge>(step, phase, first + phase, cells);
            store(first + phase - S::levels * S::lag, cells);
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
    bool on_edge_;  ///< Whether the tile has ghosts in every slice. The same for all its threads.
    bool whole_;
    bool yields_[Y];
    int ring_ = 0;  ///< The next slice's place in the ring.
    int rims_ = 0;  ///< The offset of the rims to read.
    Window<S> windows_[S::levels]{};
};

template <class M, int Which>
__global__ void __launch_bounds__(32 * FusedShape<M, Which>::warps, FusedShape<M, Which>::blocks)
    fused_kernel(const __grid_constant__ FusedJob<M> job) {
    using S = FusedShape<M, Which>;
    extern __shared__ __align__(16) char shared[];
    const unsigned tile = S::dims == 3 ? blockIdx.x : blockIdx.x * S::warps + threadIdx.y;
    if (tile < job.tiles) Pipeline<S>(job, shared, tile).run();
}

}  // namespace halogen::detail::cuda
