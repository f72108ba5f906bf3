#pragma once

#include <halogen/fields/memory/ops.hpp>
#include <halogen/fields/reduce/partial.hpp>

namespace halogen::detail {

/// Reduces a box along some axes. Each call takes one of so many `shares` of one result's cells. On
/// the host there must be only one.
struct ReduceAlong {
    Reduction kind;
    FieldView view;
    Box kept, reduced;  ///< A cell is the sum of one of each. On the other's axes, each is [0, 1).
    Box results;        ///< Those that `totals` has.
    Index shares;
    Totals* totals;

    HALOGEN_FN void operator()(Index i) const {
        // Neighbouring threads read neighbouring cells.
        const bool along_x = reduced.size().x > 1;
        const Coord place = position_in(kept, along_x ? i / shares : i % kept.count());
        Totals& total = totals[index_in(results, place)];
        Partial partial(kind, [&total](double rest) {
#ifdef __CUDA_ARCH__
            total.sum.add_atomically(rest);
#else
            total.sum.add(rest);
#endif
        });
        for (Index j = along_x ? i % shares : i / kept.count(); j < reduced.count(); j += shares) {
            const Index cell = view.layout.index(place + position_in(reduced, j));
            for (int component = 0; component < view.components; ++component)
                with_number(view.data, view.type, cell + component * view.layout.plane,
                            [&](auto number) { partial.add(number, 0); });
        }
#ifdef __CUDA_ARCH__
        atomicMin(reinterpret_cast<long long*>(&total.least), partial.finish());
#else
        total.least = std::min(total.least, partial.finish());
#endif
    }
};

}  // namespace halogen::detail
