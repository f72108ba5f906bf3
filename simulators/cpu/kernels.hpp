#pragma once

#include <halogen/simulators/model/host_code.hpp>
#include <halogen/simulators/model/operations.hpp>

namespace halogen::detail::cpu {

/// Applies Op to `Rows` rows from `first` on, in one loop that the compiler vectorises along x.
/// Rows that are computed together load their common neighbours once.
template <class Op, int Rows>
void sweep_rows(const Sweep<Op>& job, const typename Op::Model& model, Coord first) {
    Coord wrapped[Rows];
    // A row is cut where it wraps, so that the position rises by one a cell.
    while (first.x < job.box.high.x) {
        HALOGEN_UNROLL
        for (int j = 0; j < Rows; ++j) wrapped[j] = job.context.wrapped(first + Coord{0, j});
        const int x = wrapped[0].x, z = wrapped[0].z;
        const int count = std::min(job.box.high.x - first.x, job.context.geometry.size.x - x);
        const Index from = job.in.layout.index(first), to = job.out_layout().index(first);
        HALOGEN_INDEPENDENT
        for (int i = 0; i < count; ++i) {
            typename Op::Result results[Rows];
            HALOGEN_UNROLL
            for (int j = 0; j < Rows; ++j)
                results[j] = Op::apply(model, job.function.get(),
                                       Place(job.context, {x + i, wrapped[j].y, z}, job.step),
                                       ArrayReader<typename Op::Model>{job.in, from + i, {0, j}});
            HALOGEN_UNROLL
            for (int j = 0; j < Rows; ++j)
                job.out.store(Op::stored, job.out_layout(), to + i + j * job.out_layout().row,
                              results[j]);
        }
        first.x += count;
    }
}

/// Applies Op to a box, on the calling thread.
template <class Op>
HALOGEN_FLATTEN void sweep(const Launch& launch) {
    using M = typename Op::Model;
    constexpr bool light = Op::is_update && Traits<M>::dims > 1 && Traits<M>::radius == 1 &&
                           slot_count<typename M::Cell> == 1;
    constexpr int rows = light ? 2 : 1;
    // Local copies cannot alias the arrays, so their members stay in registers.
    const Sweep<Op> job(launch);
    const M model = *static_cast<const M*>(launch.model);
    const Box box = job.box;
    for (int z = box.low.z; z < box.high.z; ++z) {
        int y = box.low.y;
        for (; y + rows <= box.high.y; y += rows)
            sweep_rows<Op, rows>(job, model, {box.low.x, y, z});
        if constexpr (rows > 1)
            for (; y < box.high.y; ++y) sweep_rows<Op, 1>(job, model, {box.low.x, y, z});
    }
}

template <class M>
HALOGEN_SCALAR void fill_ghost(const GhostFill<M>& job, const M& model, Coord position) {
    job.fill(model, position);
}

template <class M>
void ghosts(const Launch& launch) {
    const GhostFill<M> job(launch);
    const M& model = *static_cast<const M*>(launch.model);
    for_each_cell(launch.box, [&](Coord position) { fill_ghost(job, model, position); });
}

template <class M, int... Stage>
Kernels kernels(std::integer_sequence<int, Stage...> /*stages*/) {
    Kernels all{{&sweep<Update<M, Stage>>...}, nullptr, {}};
    if constexpr (HasBoundary<M>) all.ghosts = &ghosts<M>;
    return all;
}

}  // namespace halogen::detail::cpu
