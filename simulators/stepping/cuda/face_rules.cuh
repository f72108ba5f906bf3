#pragma once

// Faces whose ghosts differ from number to number, for the kernels that take several steps.

#include <cmath>

#include <halogen/simulators/model/arguments.hpp>

namespace halogen::detail::cuda {

/// Whether its kernels apply such rules by themselves. More numbers would not leave them in the
/// constant cache's nearest part, and each costs code for every read.
template <class M>
inline constexpr bool takes_rules = [] {
    bool are_reals = true;
    for_each_slot<typename M::Cell>([&](auto slot) {
        are_reals = are_reals && std::is_floating_point_v<typename decltype(slot)::Type>;
    });
    return are_reals && slot_count<typename M::Cell> <= 4 && Traits<M>::radius == 1 &&
           Traits<M>::layered == 0;
}();

/// What each face makes of the cell beside it. Without a launch's rules, it mirrors.
template <class M, bool = takes_rules<M>>
struct GhostMaps {
    explicit GhostMaps(const Launch& /*launch*/) {}
};

template <class M>
struct GhostMaps<M, true> {
    using Cell = typename M::Cell;

    Cell signs[6]{}, constants[6]{};

    explicit GhostMaps(const Launch& launch) {
        for (int face = 0; face < 6; ++face) {
            int n = face * slot_count<Cell>;
            for_each_slot<Cell>([&](auto slot) {
                using Real = typename decltype(slot)::Type;
                const GhostRule rule = launch.rules != nullptr ? launch.rules[n++] : GhostRule{1};
                slot.of(signs[face]) = static_cast<Real>(rule.sign);
                // Only -0 leaves all that it is added to as it is.
                slot.of(constants[face]) =
                    static_cast<Real>(rule.constant == 0 && rule.sign != 0 ? -0.0 : rule.constant);
            });
        }
    }

    template <class Slot>
    HALOGEN_FN auto ghost(int face, typename Slot::Type cell) const {
        const auto sign = Slot::of(signs[face]), constant = Slot::of(constants[face]);
        return sign == 0 ? constant : std::fma(sign, cell, constant);
    }
};

}  // namespace halogen::detail::cuda
