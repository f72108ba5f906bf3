#pragma once

// One stage a launch, straight from device memory: for models too heavy to fuse, and for the steps
// and cells that fused passes leave over.

#include <bit>

#include <halogen/simulators/stepping/cuda/marked.cuh>
#include <halogen/simulators/stepping/cuda/registers.hpp>
#include <halogen/simulators/stepping/cuda/stage/limits.cuh>
#include <halogen/storage/cuda_check.hpp>

namespace halogen::detail::cuda {

/// Stores those of V neighbouring cells, from x on, that lie in [low, high). `index` is x's.
template <class T, int V>
__device__ __forceinline__ void store_run(const Arrays<T>& out, FieldMask mask,
                                          const Strides& layout, Index index, const T (&cells)[V],
                                          bool whole, int x, int low, int high) {
    if (whole) {
        for_each_slot<T>([&](auto slot) {
            if (!has_field(mask, slot.field)) return;
            Run<typename decltype(slot)::Type, V> run;
            HALOGEN_UNROLL
            for (int v = 0; v < V; ++v) run.values[v] = slot.of(cells[v]);
            store_whole(reinterpret_cast<decltype(run)*>(out.at(slot, layout, index)), run);
        });
    } else {
        HALOGEN_UNROLL
        for (int v = 0; v < V; ++v)
            if (x + v >= low && x + v < high) out.store(mask, layout, index + v, cells[v]);
    }
}

/// A thread computes V cells along x times K along the slowest axis. Their reads overlap, and the
/// compiler merges them into fewer, wider loads. The thresholds were tuned on an H100.
template <class Op>
struct SweepShape {
    using M = typename Op::Model;
    using Cell = typename M::Cell;
    static constexpr int dims = Traits<M>::dims;
    static constexpr int registers = count_registers<Cell>(Op::in_layers ? 0 : Traits<M>::layered);

    // Classes of cells, by the registers that one of them takes.
    /// Four small cells and their neighbours fit a thread's registers.
    static constexpr int small_cell = 4;
    /// Two medium cells fit, and three blocks still share a multiprocessor.
    static constexpr int medium_cell = 12;
    /// A cell past this size needs all the registers that a thread can have, or it spills.
    static constexpr int large_cell = 32;

    static constexpr bool is_all_doubles = sizeof(Cell) == 8 * slot_count<Cell>;
    /// It has so many neighbours that their loads, and not the cells, fill the registers.
    static constexpr bool wide_star = dims == 3 && Traits<M>::radius > 2 && registers == 1;
    /// The model says that arithmetic bounds it. More threads then help more than wider loads.
    static constexpr bool computes =
        declared_max_fused_steps<M>() == 0 && registers > small_cell&& registers <= large_cell;
    static constexpr bool one_cell =
        !Op::is_update || Op::in_layers || computes || term_count<M> > medium_term_count<M>;

    static constexpr int V = [] {
        if (one_cell || (registers > medium_cell && sizeof(Cell) > sizeof(float) * medium_cell))
            return 1;
        if (sizeof(Cell) == 1) return 8;
        return registers > small_cell || is_all_doubles || wide_star ? 2 : 4;
    }();
    static constexpr int K = [] {
        if (one_cell || dims == 1) return 1;
        // The results then take at most four times the registers of a small cell.
        return V * registers <= small_cell ? 4 : V * registers <= 2 * small_cell ? 2 : 1;
    }();

    static constexpr int threads = 256;
    /// How many blocks should share a multiprocessor, which limits a thread's registers. Cells that
    /// are read in part, or through layers, wait for memory unless more threads run.
    static constexpr int blocks = [] {
        if (K > 1) return wide_star ? 4 : 2;
        if (!Op::is_update || registers > large_cell) return 1;
        if (Op::in_layers) return 4;
        return computes || (DeclaresReads<M> && registers <= medium_cell) ? 3 : 1;
    }();
    /// Threads along x. Light cells and wide stencils gain from rows that share cached neighbours,
    /// and heavy cells from long runs.
    static constexpr int width = dims == 1 ? threads : K > 1 || Traits<M>::radius > 2 ? 32 : 128;
    /// In 3-D, blocks go through z in bands of so many rows, to find their neighbours in L2.
    static constexpr int band = K == 1 ? 1 << 30 : wide_star ? 64 : 128;
};

template <class T>
__device__ __forceinline__ void prefetch(const Arrays<T>& arrays, const Strides& layout,
                                         Index index) {
    for_each_slot<T>([&](auto slot) { prefetch_to_l2(arrays.at(slot, layout, index)); });
}

template <class Op, int V, int K>
__device__ __forceinline__ void sweep_cells(const Sweep<Op>& work, Coord first,
                                            [[maybe_unused]] Index& least) {
    using M = typename Op::Model;
    constexpr int dims = Traits<M>::dims;
    const auto row = [&](int k) { return first + Coord{0, dims == 2 ? k : 0, dims == 3 ? k : 0}; };
    const Index start = member_index(work.in.layout, first);
    const Index pitch = dims == 3 ? work.in.layout.slice : work.in.layout.row;

    // These are loaded only as registers come free, so one thread for each cache line asks early.
    if constexpr (Op::is_update && SweepShape<Op>::wide_star && Traits<M>::stages == 1) {
        HALOGEN_UNROLL
        for (int k = 0; k < K; ++k) {
            if (threadIdx.x % (32 / V) != 0) break;
            if constexpr (Traits<M>::remembers)
                prefetch(work.in.previous, work.in.layout, start + k * pitch);
            prefetch(work.in.medium, work.in.layout, start + k * pitch);
        }
    }

    const typename Sweep<Op>::Layers layers(work.strips, first, nullptr);
    // All loads come before any store, or they could not be merged.
    typename Op::Result results[K][V];
    HALOGEN_UNROLL
    for (int k = 0; k < K; ++k) {
        HALOGEN_UNROLL
        for (int v = 0; v < V; ++v) {
            const Place place(work.spacetime, work.spacetime.wrapped(row(k) + Coord{v}), work.step);
            results[k][v] = Op::apply(
                work.model.template get<Op::is_update>(), work.function.get(), place,
                layers.reader(ArrayReader<M, V, Op::overwritten>{work.in, start + k * pitch, {v}},
                              0));
            if constexpr (gives_limits<Op>()) {
                using Reader = ArrayReader<M, V, Op::overwritten>;
                const Reader reader{work.in, start + k * pitch, {v}};
                const Index key = limit_key(call_stable_dt(
                    work.model.get(), Alone<M, Reader>(place, results[k][v], reader)));
                if (first.x + v >= work.box.low.x && first.x + v < work.box.high.x)
                    least = std::min(least, key);
            }
        }
    }
    const bool whole = V == 1 || (first.x >= work.box.low.x && first.x + V <= work.box.high.x);
    HALOGEN_UNROLL
    for (int k = 0; k < K; ++k)
        store_run(work.out, work.stored, work.out_layout(),
                  Op::is_update ? start + k * pitch : work.packed.index(row(k)), results[k], whole,
                  first.x, work.box.low.x, work.box.high.x);
    layers.template store<Sweep<Op>::layered>(results[0][0], 0);
}

// A member's blocks are numbered along x alone, since CUDA's y and z end at 65,535.
template <class Op, int Blocks>
__global__ void __launch_bounds__(SweepShape<Op>::threads, Blocks)
    sweep_kernel(const __grid_constant__ Sweep<Op> work, uint3 blocks,
                 const __grid_constant__ Marked<typename Op::Model> marked) {
    using Shape = SweepShape<Op>;
    constexpr int V = Shape::V, K = Shape::K, slowest = Shape::dims - 1;
    if (is_halted<typename Op::Model>(work.spacetime)) return;
    unsigned y = blockIdx.x / blocks.x, z = 0;
    const unsigned x = blockIdx.x - y * blocks.x;
    if constexpr (Shape::dims == 3) {  // `blocks` are those of one band.
        const unsigned layer = y / blocks.y, band = layer / blocks.z;
        y += (band - layer) * blocks.y;
        z = layer - band * blocks.z;
    }
    const auto cell_of = [&](unsigned in_x, unsigned in_y, unsigned in_z) {
        Coord offset{static_cast<int>(x * blockDim.x + in_x) * V,
                     static_cast<int>(y * blockDim.y + in_y), static_cast<int>(z + in_z)};
        offset[slowest] *= K;
        Coord cell = work.box.low + offset;
        cell.x = aligned_x<V>(work.in.layout, cell.x);
        return cell;
    };

    Index least = no_limit;
    Coord first = cell_of(threadIdx.x, threadIdx.y, 0);
    if (first.x < work.box.high.x && first.y < work.box.high.y) {
        if (K == 1 || first[slowest] + K <= work.box.high[slowest]) {
            sweep_cells<Op, V, K>(work, first, least);
        } else {
#pragma unroll 1
            for (; first[slowest] < work.box.high[slowest]; ++first[slowest])
                sweep_cells<Op, V, 1>(work, first, least);
        }
    }
    if constexpr (gives_limits<Op>())
        if (!marked.has_any()) offer_limit(least, work.least);
    if constexpr (Op::is_update)
        if (marked.has_any())
            marked.apply_stored(
                intersect(work.box, {cell_of(0, 0, 0), cell_of(blockDim.x, blockDim.y, 1)}),
                work.step, Op::stage, work.out, work.in.layout);
}

template <class Op>
void sweep(const Launch& launch) {
    using Shape = SweepShape<Op>;
    const Box& box = launch.box;
    Coord threads = box.size();
    threads.x = ceil_div(box.high.x - aligned_x<Shape::V>(launch.layout, box.low.x), Shape::V);
    threads[Shape::dims - 1] = ceil_div(threads[Shape::dims - 1], Shape::K);

    dim3 block(std::min<unsigned>(std::bit_ceil<unsigned>(threads.x), int{Shape::width}));
    block.y = std::min<unsigned>(Shape::threads / block.x, threads.y);
    const unsigned rows = ceil_div<unsigned>(threads.y, block.y);
    const unsigned bands = Shape::dims == 3 ? ceil_div<unsigned>(threads.y, int{Shape::band}) : 1;
    const uint3 blocks{ceil_div<unsigned>(threads.x, block.x), ceil_div(rows, bands),
                       static_cast<unsigned>(threads.z)};
    const unsigned count = blocks.x * blocks.y * blocks.z * bands;
    // A few blocks all run at once anyway, and then each is quicker with more registers.
    constexpr unsigned few = 256;
    constexpr int roomy = Op::is_update && Shape::computes ? 2 : Shape::blocks;
    const int members = launch.pass.members;
    const auto kernel =
        Index{count} * members <= few ? sweep_kernel<Op, roomy> : sweep_kernel<Op, Shape::blocks>;
    kernel<<<dim3(count, members), block, 0, launch.stream>>>(Sweep<Op>(launch), blocks,
                                                              Marked<typename Op::Model>(launch));
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

template <class M>
__global__ void ghost_kernel(const __grid_constant__ GhostFill<M> work) {
    const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < work.box.count()) work.fill(work.model.get(), position_in(work.box, i));
}

template <class M>
void ghosts(const Launch& launch) {
    constexpr Index threads = 128;
    const auto blocks = static_cast<unsigned>(ceil_div(launch.box.count(), threads));
    ghost_kernel<M>
        <<<dim3(blocks, launch.pass.members), threads, 0, launch.stream>>>(GhostFill<M>(launch));
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

}  // namespace halogen::detail::cuda
