#pragma once

#include <atomic>

#include <halogen/simulators/model/model_type.hpp>
#include <halogen/simulators/stepping/cpu/runs.hpp>

namespace halogen::detail::cpu {

/// Applies Op to `Rows` of the box's slices, from `slice` on. In 2-D, a slice is a row.
template <class Op, int Rows, class Rings>
HALOGEN_INLINED void sweep_slices(const Sweep<Op>& work, const typename Op::Model& model,
                                  const Box& box, int slice, const Rings& planes) {
    using M = typename Op::Model;
    const Coord low = by_slices<M>(box.low), high = by_slices<M>(box.high);
    for (int row = low.y; row < high.y; ++row) {
        for (Coord first = by_slices<M>({low.x, row, slice}); first.x < high.x;) {
            const CellRun<Rows> run = run_at<Rows>(work, first, high.x - first.x);
            if constexpr (Op::is_update && !Op::in_layers && HasLanes<M>)
                sweep_vectors(work, model, run, planes.row(first));
            else
                sweep_cells(work, model, run, planes.row(first));
            first.x += run.count;
        }
    }
}

/// Fills a ring with the slice that the update of `slice` is the first to need.
template <int Ring, class Op, class Rings>
HALOGEN_FLATTEN __attribute__((noinline)) void fill_ring(const Launch& launch, const Box& box,
                                                         int slice, const Rings& planes) {
    using M = typename Op::Model;
    using Plan = StagePlan<M, Op::stage>;
    constexpr PlaneRing ring = Rings::layout.rings[Ring];
    constexpr ClosedRange x = stage_plan<M, Op::stage>.of[ring.source].all.x;
    const Coord low = by_slices<M>(box.low), high = by_slices<M>(box.high);
    if (slice + ring.newest < low.z + ring.first) return;
    const Sweep<Op> work(launch);
    const int end = high.x + x.high;
    for (int row = low.y + ring.rows.low; row < high.y + ring.rows.high; ++row) {
        Coord first = by_slices<M>({low.x + x.low, row, slice + ring.newest});
        if constexpr (ring.source < Plan::numbers) {
            const ArrayReader<M> arrays{work.in, work.in.layout.index(first)};
            for_each_index<0, Plan::numbers>([&](auto n) HALOGEN_INLINED_LAMBDA {
                if constexpr (Rings::layout.ring_of[n] == Ring)
                    std::copy_n(arrays.template address<n>({}), end - first.x,
                                planes.row(first).template number<n>({}, 0));
            });
        } else {
            while (first.x < end) {
                const CellRun<1> run = run_at<1>(work, first, end - first.x);
                constexpr int term = Plan::term_of(ring.source);
                if constexpr (HasLanes<M>)
                    compute_term_vectors<term>(work, work.model.get(), run, planes.row(first));
                else
                    compute_term<term>(work, work.model.get(), run, planes.row(first));
                first.x += run.count;
            }
        }
    }
}

/// The part of a box's slices from the first to the last that has an active cell.
template <class Op>
HALOGEN_INLINED Box trimmed(const Sweep<Op>& work, const typename Op::Model& model,
                            const Box& box) {
    using M = typename Op::Model;
    constexpr int axis = outer_axis<M>;
    const auto is_idle = [&](int slice) {
        int found = 0;
        for_each_cell(with_range(box, axis, slice, slice + 1), [&](Coord cell) {
            found |=
                Op::is_active(model, Place(work.spacetime, work.spacetime.wrapped(cell), work.step),
                              ArrayReader<M>{work.in, work.in.layout.index(cell)});
        });
        return found == 0;
    };
    Box rest = box;
    while (!rest.empty() && is_idle(rest.low[axis])) ++rest.low[axis];
    while (!rest.empty() && is_idle(rest.high[axis] - 1)) --rest.high[axis];
    return rest;
}

/// For a stage that has rings.
template <class Op>
HALOGEN_INLINED void sweep_tile(const Launch& launch, const Sweep<Op>& work,
                                const typename Op::Model& model, Box tile) {
    using M = typename Op::Model;
    using Rings = Planes<M, Op::stage>;
    constexpr int axis = outer_axis<M>;
    if constexpr (skips_cells<Op>)
        if (intersect(tile, work.settled) == tile) tile = trimmed(work, model, tile);
    if (tile.empty()) return;
    const Rings planes(tile);
    constexpr int warm_up = Rings::layout.warm_up, rings = Rings::layout.count;
    constexpr int of_terms = Rings::layout.term_rings;
    for (int slice = tile.low[axis] - warm_up; slice < tile.high[axis]; ++slice) {
        // The terms' rings are listed first, but read the others.
        for_each_index<0, rings>(
            [&](auto i) { fill_ring<(i + of_terms) % rings, Op>(launch, tile, slice, planes); });
        if (slice >= tile.low[axis]) sweep_slices<Op, 1>(work, model, tile, slice, planes);
    }
}

/// Applies Op to a box, on the calling thread.
template <class Op>
HALOGEN_FLATTEN void sweep(const Launch& launch) {
    using M = typename Op::Model;
    // Local copies cannot alias the arrays, so their members stay in registers.
    const Sweep<Op> work(launch);
    const M model = *static_cast<const M*>(launch.model);
    const Box box = work.box;
    if constexpr (has_planes<Op>()) {
        constexpr int most_width = Planes<M, Op::stage>::most_width;
        for (int x = box.low.x; x < box.high.x; x += most_width)
            sweep_tile(launch, work, model,
                       with_range(box, 0, x, std::min(x + most_width, box.high.x)));
    } else {
        constexpr bool light = Op::is_update && !Op::in_layers && !HasActive<M> &&
                               Traits<M>::dims > 1 && Traits<M>::radius == 1 &&
                               slot_count<typename M::Cell> == 1;
        constexpr int rows = light ? 2 : 1, axis = outer_axis<M>;
        int slice = box.low[axis];
        for (; slice + rows <= box.high[axis]; slice += rows)
            sweep_slices<Op, rows>(work, model, box, slice, NoPlanes{});
        if constexpr (rows > 1)
            if (slice < box.high[axis]) sweep_slices<Op, 1>(work, model, box, slice, NoPlanes{});
    }
}

template <class M>
HALOGEN_SCALAR void fill_ghost(const GhostFill<M>& work, const M& model, Coord position) {
    work.fill(model, position);
}

template <class M>
void ghosts(const Launch& launch) {
    const GhostFill<M> work(launch);
    const M& model = *static_cast<const M*>(launch.model);
    for_each_cell(launch.box, [&](Coord position) { fill_ghost(work, model, position); });
}

template <class M>
HALOGEN_FLATTEN void limits(const Launch& launch) {
    const Limits<M> work(launch);
    const M model = *static_cast<const M*>(launch.model);
    Index least = no_limit;
    for (int z = work.box.low.z; z < work.box.high.z; ++z)
        for (int y = work.box.low.y; y < work.box.high.y; ++y)
            for (int x = work.box.low.x; x < work.box.high.x; ++x)
                least =
                    std::min(least, work.key(model, {x, y, z}, work.in.layout.index({x, y, z})));
    // Other threads may be doing the same.
    const std::atomic_ref shared(*work.least);
    for (Index known = shared; least < known && !shared.compare_exchange_weak(known, least);) {
    }
}

template <class M>
void add_kernels(ModelType& type) {
    Kernels& all = type.cpu;
    std::vector<Kernel>& stages = all.ways.emplace_back().stages;
    for_each_index<0, Traits<M>::stages>([&](auto stage) {
        using Op = Update<M, stage>;
        stages.push_back(&sweep<Op>);
        all.has_planes = all.has_planes || has_planes<Op>();
        if constexpr (Traits<M>::layered != 0) all.stages_in_layers.push_back(&sweep<InLayers<Op>>);
    });
    for_each_index<0, medium_term_count<M>>(
        [&](auto term) { all.medium_terms.push_back(&sweep<ComputeTerm<M, term>>); });
    constexpr bool relies_on_list = []<int... Stage>(std::integer_sequence<int, Stage...> /*all*/) {
        return (term_count<M> > 0) || (copies_numbers<M, Stage> || ...);
    }(std::make_integer_sequence<int, Traits<M>::stages>{});
    if constexpr (relies_on_list && !trusts_reads) {
        std::vector<Kernel> plain;
        for_each_index<0, Traits<M>::stages>(
            [&](auto stage) { plain.push_back(&sweep<ByDefinition<Update<M, stage>>>); });
        if (!type.follows_reads()) all = {{{plain}}, plain};
    }
    if constexpr (HasBoundary<M>) all.ghosts = &ghosts<M>;
    if constexpr (HasStableDt<M>) all.limits = &limits<M>;
    if constexpr (HasOutput<M>) type.output.cpu = &sweep<ComputeOutput<M>>;
    if constexpr (HasActive<M>) type.active.cpu = &sweep<ComputeActive<M>>;
}

}  // namespace halogen::detail::cpu
