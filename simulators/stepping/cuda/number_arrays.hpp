#pragma once

#include <halogen/simulators/model/kernel.hpp>

namespace halogen::detail::cuda {

/// A pass's arrays, with a pointer for each of NumbersOf, so that an address takes few
/// instructions.
template <class M>
struct NumberArrays {
    static constexpr int cell_numbers = slot_count<typename M::Cell>;
    static constexpr int remembered = Traits<M>::remembers ? cell_numbers : 1;

    void *in[cell_numbers + slot_count<StoredMedium<M>>]{}, *out[cell_numbers]{};
    void *previous[remembered]{}, *out_previous[remembered]{};

    /// The pointers are to the cell at the index `first`.
    explicit NumberArrays(const Launch& launch, Index first = 0) {
        int n = 0;
        const auto add = [&](const FieldBuffers& buffers, auto slot) {
            const auto start = [&](void* field) -> void* {
                auto* numbers = static_cast<typename decltype(slot)::Type*>(field);
                return field == nullptr ? nullptr
                                        : numbers + (slot.component * launch.layout.plane + first);
            };
            in[n] = start(buffers.in);
            if (n < cell_numbers) out[n] = start(buffers.out);
            if (n < remembered) {
                previous[n] = start(buffers.previous);
                out_previous[n] = start(buffers.out_previous);
            }
            ++n;
        };
        const FieldBuffers* cell = launch.pass.fields.data();
        const FieldBuffers* media = cell + field_count<typename M::Cell>;
        for_each_slot<typename M::Cell>([&](auto slot) { add(cell[slot.field], slot); });
        for_each_slot<StoredMedium<M>>([&](auto slot) { add(media[slot.field], slot); });
    }
};

}  // namespace halogen::detail::cuda
