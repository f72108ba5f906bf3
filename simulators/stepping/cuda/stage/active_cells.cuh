#pragma once

// One stage of a model with `active`. A block first lists the groups of cells in its brick that
// have work, and then its warps share out that list. So warps are full, however the active cells
// are scattered, and the other groups are neither loaded nor stored.

#include <halogen/simulators/stepping/cuda/stage/cell_access.cuh>

namespace halogen::detail::cuda {

/// The cells of one block. Each size is a power of two.
struct Brick {
    static constexpr int threads = 256, most_groups = 512;
    /// Bricks go through z in bands of so many rows, to find their neighbours in L2.
    static constexpr int band = 128;

    int across_bits, row_bits, slice_bits;  ///< Across x, it counts groups.

    HALOGEN_FN int groups() const { return 1 << (across_bits + row_bits + slice_bits); }
    HALOGEN_FN Coord size() const {
        return {group_cells << across_bits, 1 << row_bits, 1 << slice_bits};
    }
    HALOGEN_FN Coord first_of(int group) const {
        return {(group & ((1 << across_bits) - 1)) * group_cells,
                group >> across_bits & ((1 << row_bits) - 1), group >> (across_bits + row_bits)};
    }
};

/// A compact brick has enough work for all its warps, even where few cells are active. A flat one
/// goes through memory in order, and so suits a model that memory bounds. It has fewer rows of
/// large cells, so that those of all running blocks fit L2.
inline Brick brick_for(int dims, std::size_t cell_bytes, bool is_flat) {
    if (dims == 1) return {9, 0, 0};
    if (dims == 2) return is_flat ? Brick{7, 1, 0} : Brick{4, 5, 0};
    return is_flat ? Brick{6, cell_bytes <= 16 ? 2 : cell_bytes <= 32 ? 1 : 0, 0} : Brick{4, 3, 2};
}

/// How many blocks should share a multiprocessor. A thread must have the registers to start all its
/// loads at once.
template <class Op>
inline constexpr int brick_blocks = [] {
    using M = typename Op::Model;
    constexpr const auto& plan = stage_plan<M, Op::stage>;
    int bytes = 0;
    for (int n = 0; n < plan.numbers; ++n)
        bytes += plan.bytes[n] * (DeclaresReads<M> ? plan.of[n].reads : 3);
    return std::clamp(256 / (3 * ceil_div(bytes, 4) / 2 + 16), 1, 4);
}();

/// Gives a cell that is not active its values in the arrays that the stage writes.
template <class Op>
__device__ __forceinline__ void keep_cell(const StageArguments<typename Op::Model>& args,
                                          int index) {
    using M = typename Op::Model;
    constexpr FieldMask hidden = Traits<M>::masks(Op::stage).hidden;
    const MemoryReader<M> reader{{}, args, index};
    typename M::Cell old{};  // All loads come before any store, or each would wait for the last.
    for_each_stored<Op>(args, [&](auto n, auto* array) {
        if (!has_field(hidden, NumberAt<M, n>::field) && array != args.in[n])
            NumberAt<M, n>::of(old) = reader.template number<n>({});
    });
    for_each_stored<Op>(args, [&](auto n, auto* array) {
        if (has_field(hidden, NumberAt<M, n>::field) || array != args.in[n])
            array[index] = NumberAt<M, n>::of(old);
    });
}

/// For a cell of a group that has an active one. All its loads start before any is waited for.
template <class Op>
__device__ __forceinline__ auto update_in_group(const StageArguments<typename Op::Model>& args,
                                                Coord cell, int index) {
    const MemoryReader<typename Op::Model> reader{{}, args, index};
    const bool changes = Op::is_active(args.model.get(), args.place(cell), reader);
    typename Op::Result old{};
    if (!changes) old = Op::kept(reader);
    const auto now = Op::changed(args.model.get(), args.place(cell), reader);
    return changes ? now : old;
}

/// `bricks` counts those of one band.
template <class Op>
__global__ void __launch_bounds__(Brick::threads, brick_blocks<Op>)
    active_kernel(const __grid_constant__ StageArguments<typename Op::Model> args, Brick brick,
                  uint3 bricks) {
    using M = typename Op::Model;
    constexpr unsigned only_kept = 1U << 15;
    __shared__ std::uint16_t list[Brick::most_groups];
    __shared__ unsigned count;
    if (is_halted<M>(args.spacetime)) return;

    const unsigned line = blockIdx.x / bricks.x, layer = line / bricks.y;
    const Coord size = brick.size();
    const Coord corner{
        args.left + static_cast<int>(blockIdx.x % bricks.x) * size.x,
        args.box.low.y + static_cast<int>(layer / bricks.z * bricks.y + line % bricks.y) * size.y,
        args.box.low.z + static_cast<int>(layer % bricks.z) * size.z};
    if (threadIdx.x == 0) count = 0;
    __syncthreads();

#pragma unroll 1
    for (int group = static_cast<int>(threadIdx.x); group < brick.groups();
         group += Brick::threads) {
        const unsigned lane = threadIdx.x % 32;
        const Coord first = corner + brick.first_of(group);
        const Coord low{max(first.x, args.box.low.x), first.y, first.z};
        const Coord last{min(first.x + group_cells, args.box.high.x) - 1, first.y, first.z};
        bool is_active = !skips_cells<Op>, has_work = args.box.contains(low);
        if (has_work && skips_cells<Op>) {
            // Cells beside the box lie in the arrays too, and can only add work.
            const int index = args.index(first);
            HALOGEN_UNROLL
            for (int x = 0; x < group_cells; ++x)
                is_active |= Op::is_active(args.model.get(), args.place(first + Coord{x}),
                                           MemoryReader<M>{{}, args, index + x});
            has_work = is_active || !args.settled.contains(low) || !args.settled.contains(last);
        }
        const unsigned working = __ballot_sync(~0U, has_work);
        const unsigned start =
            __shfl_sync(~0U, lane == 0 ? atomicAdd(&count, __popc(working)) : 0, 0);
        if (has_work)
            list[start + __popc(working & ((1U << lane) - 1))] =
                group | (is_active ? 0 : only_kept);
    }
    __syncthreads();

    Index least = no_limit;
#pragma unroll 1
    for (unsigned i = threadIdx.x / group_cells; i < count; i += Brick::threads / group_cells) {
        const Coord cell = corner + brick.first_of(static_cast<int>(list[i] % only_kept)) +
                           Coord{static_cast<int>(threadIdx.x % group_cells)};
        if (cell.x < args.box.low.x || cell.x >= args.box.high.x) continue;
        const int index = args.index(cell);
        if (list[i] >= only_kept)
            keep_cell<Op>(args, index);
        else
            finish_cell<Op>(args, cell, index, update_in_group<Op>(args, cell, index), least);
    }
    finish_block<Op>(args, intersect(args.box, {corner, corner + size}), least);
}

template <class Op>
void run_active_cells(const Launch& launch) {
    using M = typename Op::Model;
    const Brick brick = brick_for(Traits<M>::dims, sizeof(typename M::Cell), launch.shape == 1);
    in_indexable_parts<M>(launch, [&](const Launch& part) {
        const StageArguments<M> args(part);
        const Coord cells = part.box.size(), size = brick.size();
        const int rows = ceil_div(cells.y, size.y),
                  bands = cells.z > 1 ? ceil_div(cells.y, int{Brick::band}) : 1;
        const uint3 bricks = dim3(ceil_div(part.box.high.x - args.left, size.x),
                                  ceil_div(rows, bands), ceil_div(cells.z, size.z));
        active_kernel<Op><<<dim3(bricks.x * bricks.y * bricks.z * bands, part.pass.members),
                            Brick::threads, 0, part.stream>>>(args, brick, bricks);
        HALOGEN_CUDA_CHECK(cudaGetLastError());
    });
}

}  // namespace halogen::detail::cuda
