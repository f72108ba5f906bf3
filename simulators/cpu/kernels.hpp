#pragma once

#include <halogen/simulators/model/host_code.hpp>
#include <halogen/simulators/model/operations.hpp>

namespace halogen::detail::cpu {

/// Applies Op to a box, on the calling thread. The compiler vectorises along x.
template <class Op>
HALOGEN_FLATTEN void sweep(const Launch& launch) {
    using M = typename Op::Model;
    // Local copies cannot alias the arrays, so their members stay in registers.
    const Sweep<Op> job(launch);
    const M model = *static_cast<const M*>(launch.model);
    const Box box = job.box;
    const int width = job.context.geometry.size.x;

    for (int z = box.low.z; z < box.high.z; ++z) {
        for (int y = box.low.y; y < box.high.y; ++y) {
            // A row is cut where it wraps, so that the position rises by one a cell.
            for (int x = box.low.x; x < box.high.x;) {
                const Coord first = job.context.wrapped({x, y, z});
                const int count = std::min(box.high.x - x, width - first.x);
                const Index from = job.in.layout.index({x, y, z});
                const Index to = job.out_layout().index({x, y, z});
                HALOGEN_INDEPENDENT
                for (int i = 0; i < count; ++i) {
                    const Place place(job.context, {first.x + i, first.y, first.z}, job.step);
                    job.out.store(Op::stored, job.out_layout(), to + i,
                                  Op::apply(model, job.function.get(), place,
                                            ArrayReader<M>{job.in, from + i}));
                }
                x += count;
            }
        }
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
