#pragma once

#include <halogen/core/model/traits.hpp>

namespace halogen::detail::cuda {

/// The registers that one T takes, without the fields in `without`.
template <class T>
constexpr int count_registers(FieldMask without = 0) {
    int count = 0;
    for_each_slot<T>([&](auto slot) {
        if (!has_field(without, slot.field))
            count += sizeof(typename decltype(slot)::Type) > 4 ? 2 : 1;
    });
    return count;
}

}  // namespace halogen::detail::cuda
