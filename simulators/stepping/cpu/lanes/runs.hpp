#pragma once

// The innermost loops on a CPU, for a model that has functions of vectors.

#include <halogen/simulators/stepping/cpu/lanes/lane_reader.hpp>
#include <halogen/simulators/stepping/cpu/lanes/prefetch.hpp>
#include <halogen/simulators/stepping/cpu/runs.hpp>

namespace halogen::detail::cpu {

/// The last vector of a run may reach past its end, where the arrays have room, but only the run's
/// cells are stored.
template <class Op, int Rows, class Rings>
HALOGEN_INLINED void sweep_vectors(const Sweep<Op>& work, const typename Op::Model& model,
                                   const CellRun<Rows>& run, const Rings& rings) {
    using M = typename Op::Model;
    using Types = lanes::Types<M>;
    using Cell = typename M::Cell;
    const Index apart = outer_axis<M> == 2 ? work.in.layout.slice : work.in.layout.row;
    for (int i = 0; i < run.count; i += Types::count) {
        const int count = std::min(run.count - i, int{Types::count});
        lanes::Results<M, Cell> results[Rows];
        bool has_active = true;
        for_each_index<0, Rows>([&](auto j) HALOGEN_INLINED_LAMBDA {
            const auto reader =
                rings.reader(ArrayReader<M>{work.in, run.from + i, outwards<M>(j)}, i);
            const lanes::Lanes<M, Op::stage, decltype(reader), by_update> n(
                model, work.spacetime, run.wrapped[j] + Coord{i}, work.step, reader);
            auto active = Types::all(true);
            if constexpr (HasActive<M>) {
                active = model.halogen_active_lanes(n);
                if (has_active = lanes::any(active); !has_active) return;
            }
            if constexpr (prefetches<Op>()) prefetch_ahead(work, run.from + i + j * apart);
            model.halogen_lanes(std::integral_constant<int, Op::stage>{}, n, results[j]);
            for_each_index<0, slot_count<Cell>>([&](auto slot) HALOGEN_INLINED_LAMBDA {
                if constexpr (!has_field(Op::written, NumberAt<M, slot>::field))
                    results[j].template put<slot>(n.template number<slot>(Coord{}));
                else if constexpr (HasActive<M>)
                    results[j].template put<slot>(lanes::where(
                        active, results[j].template get<slot>(), n.template number<slot>(Coord{})));
            });
        });
        if constexpr (HasActive<M>) {
            if (!has_active) {
                keep_cells(work, run.first + Coord{i}, run.from + i, count);
                continue;
            }
        }
        const auto store_all = [&](auto store) HALOGEN_INLINED_LAMBDA {
            for_each_index<0, Rows * slot_count<Cell>>([&](auto each) HALOGEN_INLINED_LAMBDA {
                constexpr int j = each / slot_count<Cell>, slot = each % slot_count<Cell>;
                if constexpr (has_field(Sweep<Op>::stored, NumberAt<M, slot>::field))
                    store(
                        work.out.at(NumberAt<M, slot>{}, work.in.layout, run.from + i + j * apart),
                        results[j].template get<slot>());
            });
        };
        if (__builtin_expect(count == Types::count, 1))
            store_all([](auto* to, auto values)
                          HALOGEN_INLINED_LAMBDA { Types::store(to, values); });
        else
            store_all([&](auto* to, auto values)
                          HALOGEN_INLINED_LAMBDA { Types::store_some(to, values, count); });
    }
}

template <int Term, class Op, class Rings>
HALOGEN_INLINED void compute_term_vectors(const Sweep<Op>& work, const typename Op::Model& model,
                                          const CellRun<1>& run, const Rings& rings) {
    using M = typename Op::Model;
    using T = TermAt<M, Term>;
    using Types = lanes::Types<M>;
    for (int i = 0; i < run.count; i += Types::count) {
        const auto reader = rings.reader(ArrayReader<M>{work.in, run.from + i}, i);
        const lanes::Lanes<M, Op::stage, decltype(reader), Term> n(
            model, work.spacetime, run.wrapped[0] + Coord{i}, work.step, reader);
        lanes::Results<M, T> results;
        model.halogen_lanes(T{}, n, results);
        for_each_index<0, slot_count<T>>([&](auto slot) HALOGEN_INLINED_LAMBDA {
            Types::store(rings.template term<T, slot>({}, i), results.template get<slot>());
        });
    }
}

}  // namespace halogen::detail::cpu
