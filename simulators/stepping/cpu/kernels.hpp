#pragma once

#include <atomic>

#include <halogen/simulators/model/host_code.hpp>
#include <halogen/simulators/model/operations.hpp>
#include <halogen/storage/copy/field_view.hpp>

namespace halogen::detail::cpu {

/// The axis along which rows are computed together. In 3-D it is z, so that each of them runs
/// straight through its slice, which is a third faster than taking them along y.
template <class Op>
inline constexpr int outer_axis = Traits<typename Op::Model>::dims == 3 ? 2 : 1;

/// Applies Op to `Rows` rows from `first` on, in one loop that the compiler vectorises along x.
/// Rows that are computed together load their common neighbours once.
template <class Op, int Rows>
HALOGEN_INLINED void sweep_rows(const Sweep<Op>& work, const typename Op::Model& model,
                                Coord first) {
    constexpr bool along_z = outer_axis<Op> == 2;
    const auto row = [](int j) { return along_z ? Coord{0, 0, j} : Coord{0, j, 0}; };
    const Index apart = along_z ? work.out_layout().slice : work.out_layout().row;
    Coord wrapped[Rows];
    [[maybe_unused]] alignas(64) std::byte spare[Op::in_layers ? 8 * layer_run : 1];
    // A row is cut where it wraps, so that the position rises by one a cell. A long one that starts
    // in a halo is also cut where its vectors stop straddling cache lines.
    while (first.x < work.box.high.x) {
        HALOGEN_UNROLL
        for (int j = 0; j < Rows; ++j) wrapped[j] = work.spacetime.wrapped(first + row(j));
        const int x = wrapped[0].x;
        const Index from = work.in.layout.index(first), to = work.out_layout().index(first);
        int count = std::min(work.box.high.x - first.x, work.spacetime.geometry.size.x - x);
        if (count >= 16 * max_run && from % max_run != 0)
            count = static_cast<int>(max_run - from % max_run);
        if constexpr (Op::in_layers)
            count = static_cast<int>(std::min<Index>(
                {count, layer_run,
                 Index{work.strips.next_cut(first.x, work.layer_reach)} - first.x}));
        const typename Sweep<Op>::Layers layers(work.strips, first, spare);
        HALOGEN_INDEPENDENT
        for (int i = 0; i < count; ++i) {
            typename Op::Result results[Rows];
            HALOGEN_UNROLL
            for (int j = 0; j < Rows; ++j)
                results[j] = Op::apply(
                    model, work.function.get(),
                    Place(work.spacetime, {x + i, wrapped[j].y, wrapped[j].z}, work.step),
                    layers.reader(ArrayReader<typename Op::Model>{work.in, from + i, row(j)}, i));
            HALOGEN_UNROLL
            for (int j = 0; j < Rows; ++j)
                work.out.store(work.stored, work.out_layout(), to + i + j * apart, results[j]);
            layers.template store<Sweep<Op>::layered>(results[0], i);
        }
        first.x += count;
    }
}

/// Applies Op to `Count` of the box's slices. In 2-D, a slice is a row.
template <class Op, int Count>
HALOGEN_INLINED void sweep_slices(const Sweep<Op>& work, const typename Op::Model& model,
                                  int first) {
    const Box& box = work.box;
    if constexpr (outer_axis<Op> == 2) {
        for (int y = box.low.y; y < box.high.y; ++y)
            sweep_rows<Op, Count>(work, model, {box.low.x, y, first});
    } else {
        sweep_rows<Op, Count>(work, model, {box.low.x, first, box.low.z});
    }
}

/// Applies Op to a box, on the calling thread.
template <class Op>
HALOGEN_FLATTEN void sweep(const Launch& launch) {
    using M = typename Op::Model;
    constexpr bool light = Op::is_update && !Op::in_layers && Traits<M>::dims > 1 &&
                           Traits<M>::radius == 1 && slot_count<typename M::Cell> == 1;
    constexpr int rows = light ? 2 : 1;
    // Local copies cannot alias the arrays, so their members stay in registers.
    const Sweep<Op> work(launch);
    const M model = *static_cast<const M*>(launch.model);
    const Box box = work.box;
    constexpr int axis = outer_axis<Op>;
    int slice = box.low[axis];
    for (; slice + rows <= box.high[axis]; slice += rows)
        sweep_slices<Op, rows>(work, model, slice);
    if constexpr (rows > 1)
        if (slice < box.high[axis]) sweep_slices<Op, 1>(work, model, slice);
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

template <class M, int... Stage>
Kernels kernels(std::integer_sequence<int, Stage...> /*stages*/) {
    Kernels all{{&sweep<Update<M, Stage>>...}};
    if constexpr (Traits<M>::layered != 0)
        all.stages_in_layers = {&sweep<InLayers<Update<M, Stage>>>...};
    if constexpr (HasBoundary<M>) all.ghosts = &ghosts<M>;
    if constexpr (HasStableDt<M>) all.limits = &limits<M>;
    return all;
}

}  // namespace halogen::detail::cpu
