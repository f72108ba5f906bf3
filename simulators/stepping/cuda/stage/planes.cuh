#pragma once

// One stage of a model that reads far, reads much or has Terms. A tile travels along the slowest
// axis, as stage_plan.hpp describes. Its terms lie in rings of planes in shared memory. So may the
// numbers that are read often, which are then copied there a turn before they are needed.

#include <halogen/simulators/stepping/cuda/stage/plane_tiles.hpp>
#include <halogen/simulators/stepping/cuda/stage/rings.cuh>

namespace halogen::detail::cuda {

/// One thread's trip with its tile.
template <class S>
class PlaneTrip {
    using M = typename S::M;
    using Op = typename S::Op;
    using Plan = typename S::Plan;
    static constexpr int K = S::K;

public:
    __device__ __forceinline__ PlaneTrip(const PlaneArguments<S>& args, char* shared)
        : args_(args),
          rings_(args, shared),
          low_(by_slices<M>(args.box.low)),
          high_(by_slices<M>(args.box.high)) {
        const unsigned line = blockIdx.x / args.tiles_x;
        corner_ = {args.left + static_cast<int>(blockIdx.x % args.tiles_x) * S::width,
                   low_.y + static_cast<int>(line % args.tiles_y) * args.height,
                   low_.z + static_cast<int>(line / args.tiles_y) * args.chunk};
        corner_index_ = args.index(cell_at({}));
        low_ = {max(low_.x, corner_.x), corner_.y, corner_.z};
        high_ = {min(high_.x, corner_.x + S::width), min(high_.y, corner_.y + args.height),
                 min(high_.z, corner_.z + args.chunk)};
        own_ = {static_cast<int>(threadIdx.x % S::width),
                static_cast<int>(threadIdx.x / S::width) * K};
        has_cell_ = corner_.x + own_.x >= low_.x && corner_.x + own_.x < high_.x &&
                    corner_.y + own_.y < high_.y;
    }

    __device__ __forceinline__ void run() {
        const Box all{by_slices<M>(low_), by_slices<M>(high_)};
        if constexpr (skips_cells<Op>)
            if (intersect(all, args_.settled).count() == all.count()) trim();
        constexpr int warm_up = S::layout.warm_up;
#pragma unroll 1
        for (advance(low_.z - warm_up - corner_.z); corner_.z < high_.z && low_.z < high_.z;
             advance(1))
            take_turn();
        finish_block<Op>(args_, all, least_);
    }

private:
    /// In the grid.
    __device__ __forceinline__ Coord cell_at(Coord at) const { return by_slices<M>(corner_ + at); }

    __device__ __forceinline__ MemoryReader<M> memory_at(Coord at) const {
        return {{}, args_, corner_index_ + args_.apart(by_slices<M>(at))};
    }

    __device__ __forceinline__ void advance(int slices) {
        corner_.z += slices;
        corner_index_ += args_.apart(by_slices<M>({0, 0, slices}));
    }

    /// Leaves out the first and last slices, as far as they have no active cell.
    __device__ __forceinline__ void trim() {
        __shared__ int first, end;
        if (threadIdx.x == 0) first = high_.z, end = low_.z;
        __syncthreads();
        int2 found{high_.z, low_.z};
#pragma unroll 4
        for (int slice = low_.z; has_cell_ && slice < high_.z; ++slice) {
            HALOGEN_UNROLL
            for (int k = 0; k < K; ++k) {
                const Coord at = own_ + Coord{0, k, slice - corner_.z};
                if (Op::is_active(args_.model.get(), args_.place(cell_at(at)), memory_at(at)))
                    found = {min(found.x, slice), slice + 1};
            }
        }
        atomicMin(&first, found.x);
        atomicMax(&end, found.y);
        __syncthreads();
        low_.z = first;
        high_.z = end;
    }

    __device__ __forceinline__ void take_turn() {
        if constexpr (S::layout.copied > 0) __pipeline_wait_prior(0);
        if constexpr (S::layout.count > 0) __syncthreads();
        rings_.turn();
        for_each_index<0, S::layout.count>([&](auto ring) {
            if constexpr (S::layout.rings[ring].source < Plan::numbers) start_copies<ring>();
        });
        if constexpr (S::layout.copied > 0) __pipeline_commit();

        const bool updates = has_cell_ && corner_.z >= low_.z;
        OwnCell<M> own[K];
        if (updates) {
            HALOGEN_UNROLL
            for (int k = 0; k < K; ++k) {
                const MemoryReader<M> memory = memory_at(own_ + Coord{0, k});
                own[k] = {memory.cell({}), memory.previous(), memory.medium({})};
            }
        }
        if (updates && corner_.z + 1 < high_.z && threadIdx.x % group_cells == 0) prefetch();

        for_each_index<1, S::plan.levels + 1>([&](auto level) {
            for_each_index<medium_term_count<M>, term_count<M>>([&](auto term) {
                if constexpr (S::plan.level[Plan::source_of(term)] == level) compute<term>();
            });
            __syncthreads();
        });
        update(updates, own);
    }

    template <int Ring>
    __device__ __forceinline__ void start_copies() const {
        constexpr PlaneRing ring = S::layout.rings[Ring];
        constexpr int piece = S::layout.piece(ring.source), extra_rows = ring.rows.size() - 1;
        constexpr unsigned pieces = (S::width + ring.x.size() - 1) / piece;
        if (corner_.z + ring.newest < low_.z + ring.first || corner_.z + 1 >= high_.z) return;
        const unsigned count = pieces * (high_.y - corner_.y + extra_rows);
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
            const Coord at{ring.x.low + static_cast<int>(i % pieces) * piece,
                           ring.rows.low + static_cast<int>(i / pieces), ring.newest};
            if (at.x >= high_.x - corner_.x + ring.x.high) continue;
            const int index = memory_at(at).index;
            for_each_index<0, Plan::numbers>([&](auto n) {
                using Type = typename NumberAt<M, n>::Type;
                if constexpr (S::layout.ring_of[n] == Ring)
                    rings_.template start_copy<n, piece>(
                        at, static_cast<const Type*>(args_.in[n]) + index);
            });
        }
    }

    /// Asks for what the next turn is the first to read straight from memory, but for its own cell.
    __device__ __forceinline__ void prefetch() const {
        for_each_index<0, DeclaresReads<M> ? Plan::numbers : 0>([&](auto n) {
            using Number = NumberAt<M, n>;
            constexpr Extent extent = S::plan.of[n];
            constexpr bool in_layer =
                n < slot_count<typename M::Cell> && has_field(Traits<M>::layered, Number::field);
            if constexpr (extent.reads > 0 && extent.all != Ranges{} && !in_layer &&
                          S::layout.ring_of[n] == S::layout.none) {
                constexpr int next = extent.newest() + 1;
                HALOGEN_UNROLL
                for (int k = 0; k < K; ++k)
                    prefetch_to_l2(static_cast<const typename Number::Type*>(args_.in[n]) +
                                   memory_at(own_ + Coord{0, k, next}).index);
            }
        });
    }

    /// A warp takes 32 cells of a row, and so meets each bank once. The columns beyond those are
    /// left to the last threads.
    template <int Term>
    __device__ __forceinline__ void compute() const {
        constexpr Ranges all = S::plan.of[Plan::source_of(Term)].all;
        constexpr int extra = all.x.size() - 1, extra_rows = all.rows.size() - 1;
        if (corner_.z + all.slices.high < low_.z + all.slices.low) return;
        const int rows = high_.y - corner_.y + extra_rows, lines = ceil_div(rows, K);
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < lines * (S::width + extra); i += blockDim.x) {
            const unsigned in_rim = i - lines * S::width;
            const bool is_rim = extra > 0 && i >= lines * S::width;
            const int x = is_rim ? S::width + in_rim % std::max(extra, 1) : i % S::width;
            const int row = K * (is_rim ? in_rim / std::max(extra, 1) : i / S::width);
            if (corner_.x + x < low_.x || corner_.x + x >= high_.x + extra) continue;
            TermAt<M, Term> values[K];
            const auto place_of = [&](int k) {
                return Coord{all.x.low + x, all.rows.low + row + k, all.slices.high};
            };
            HALOGEN_UNROLL
            for (int k = 0; k < K; ++k)
                values[k] = ComputeTerm<M, Term, S::stage>::apply(
                    args_.model.get(), {}, args_.place(cell_at(place_of(k))),
                    PlaneReader<S, false>{
                        {}, memory_at(place_of(k)), rings_, place_of(k), nullptr});
            HALOGEN_UNROLL
            for (int k = 0; k < K; ++k)
                rings_.template for_each_of<Term>(
                    place_of(k), [&](auto slot, auto& number) { number = slot.of(values[k]); });
        }
    }

    __device__ __forceinline__ void update(bool updates, const OwnCell<M> (&own)[K]) {
        const auto reader_of = [&](int k) {
            const Coord at = own_ + Coord{0, k};
            return PlaneReader<S, true>{{}, memory_at(at), rings_, at, &own[k]};
        };
        if constexpr (skips_cells<Op>) {
            bool has_work = false;
            for (int k = 0; k < K && updates; ++k) {
                const Coord cell = cell_at(own_ + Coord{0, k});
                has_work = has_work || !args_.settled.contains(cell) ||
                           Op::is_active(args_.model.get(), args_.place(cell), reader_of(k));
            }
            const unsigned group = ((1U << group_cells) - 1)
                                   << (threadIdx.x % 32 / group_cells * group_cells);
            updates = (__ballot_sync(~0U, has_work) & group) != 0 && updates;
        }
        if (!updates) return;
        // All loads come before any store, or they could not be shared.
        typename M::Cell results[K];
        HALOGEN_UNROLL
        for (int k = 0; k < K; ++k)
            results[k] = Op::apply(args_.model.get(), {}, args_.place(cell_at(own_ + Coord{0, k})),
                                   reader_of(k));
        HALOGEN_UNROLL
        for (int k = 0; k < K; ++k) {
            const Coord at = own_ + Coord{0, k};
            if (k == 0 || corner_.y + at.y < high_.y)
                finish_cell<Op>(args_, cell_at(at), memory_at(at).index, results[k], least_);
        }
    }

    const PlaneArguments<S>& args_;
    Rings<S> rings_;
    // As (x, row, slice).
    Coord low_, high_;  ///< Of the cells to update.
    Coord corner_;      ///< Of the tile, in the slice that this turn updates.
    Coord own_;         ///< This thread's first cell, from the corner.
    int corner_index_;
    bool has_cell_;
    Index least_ = no_limit;
};

template <class S>
__global__ void __launch_bounds__(S::threads, S::is_3d ? 1 : 2)
    plane_kernel(const __grid_constant__ PlaneArguments<S> args) {
    extern __shared__ __align__(16) char shared[];
    if (is_halted<typename S::M>(args.spacetime)) return;
    PlaneTrip<S>(args, shared).run();
}

template <class S>
void run_planes_in(const Launch& launch, const PlaneTile& tile) {
    constexpr auto layout = S::layout;
    const Coord size = by_slices<typename S::M>(launch.box.size());
    PlaneArguments<S> args(launch);
    args.height = tile.height;
    args.chunk = tile.chunk;
    args.tiles_x = ceil_div(launch.box.high.x - args.left, S::width);
    args.tiles_y = ceil_div(size.y, tile.height);
    int bytes = 0;
    for (const PlaneRing& ring : std::span(layout.rings, layout.count)) {
        const int slot_bytes = ring.slot_bytes(tile.height + S::spare_rows);
        for (int i = 0; i < 2 * ring.slots; ++i)
            args.slots[ring.table + i] = bytes + i % ring.slots * slot_bytes;
        bytes += ring.slots * slot_bytes;
    }
    HALOGEN_CUDA_CHECK(
        cudaFuncSetAttribute(plane_kernel<S>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    const unsigned tiles = args.tiles_x * args.tiles_y * ceil_div(size.z, tile.chunk);
    plane_kernel<S><<<dim3(tiles, launch.pass.members), tile.threads, bytes, launch.stream>>>(args);
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

template <class S>
void run_planes(const Launch& launch) {
    constexpr auto layout = S::layout;
    constexpr auto plan = S::plan;
    PlaneNeeds needs{.width = S::width,
                     .rows_per_thread = S::K,
                     .most_threads = S::threads,
                     .most_height = S::is_3d ? S::threads : 1,
                     .fixed_bytes = layout.bytes(S::spare_rows),
                     .row_bytes = layout.bytes(1) - layout.bytes(0),
                     .warm_up = layout.warm_up,
                     .members = launch.pass.members};
    for (int source = plan.numbers; source < plan.sources; ++source)
        if (plan.level[source] == plan.levels && plan.levels > 0)
            needs.rims.push_back(
                {plan.of[source].all.x.size() - 1, plan.of[source].all.rows.size() - 1});
    in_indexable_parts<typename S::M>(launch, [&](const Launch& part) {
        run_planes_in<S>(part,
                         choose_tile(needs, by_slices<typename S::M>(part.box.size()), part.shape));
    });
}

}  // namespace halogen::detail::cuda
