#pragma once

#include <halogen/simulators/model/operations.hpp>

namespace halogen::detail::cuda {

/// What the ghosts of fixed faces hold, for kernels that do not find them in memory.
struct FixedFaces {
    double values[6];  ///< By Face.

    explicit FixedFaces(const Boundaries& boundaries) {
        for (int face = 0; face < 6; ++face) values[face] = boundaries[face / 2][face % 2].value;
    }

    /// If `p` is a ghost, gives those fields of its cell the face's value, and those in `Cleared`
    /// zero.
    template <int Dims, FieldMask Filled, FieldMask Cleared = 0, class Cell>
    HALOGEN_FN void fill(const Box& inside, Coord p, Cell& cell) const {
        int face = -1;
        HALOGEN_UNROLL
        for (int axis = 0; axis < Dims; ++axis)
            face = p[axis] < inside.low[axis]     ? 2 * axis
                   : p[axis] >= inside.high[axis] ? 2 * axis + 1
                                                  : face;
        if (face < 0) return;
        for_each_slot<Cell>([&](auto slot) {
            using Type = typename decltype(slot)::Type;
            if (has_field(Filled, slot.field))
                slot.of(cell) =
                    has_field(Cleared, slot.field) ? Type{} : number_as<Type>(values[face]);
        });
    }

private:
    /// As Scalar::convert gives it.
    template <class T>
    HALOGEN_FN static T number_as(double value) {
        if constexpr (std::is_enum_v<T>)
            return static_cast<T>(static_cast<std::underlying_type_t<T>>(value));
        else
            return static_cast<T>(value);
    }
};

}  // namespace halogen::detail::cuda
