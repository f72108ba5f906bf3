#pragma once

#include <halogen/simulators/model/arguments.hpp>

namespace halogen::detail::cuda {

/// What the ghosts of fixed faces hold, for kernels that do not find them in memory.
struct FixedFaces {
    double values[6];  ///< By Face.
    bool exist = false;

    FixedFaces(const Boundaries& boundaries, int dims) {
        for (int face = 0; face < 6; ++face) {
            const auto [kind, value] = boundaries[face / 2][face % 2];
            values[face] = value;
            exist = exist || (face < 2 * dims && kind == BoundaryKind::fixed);
        }
    }

    /// `cells` are Y rows of V from `first` on. Gives each ghost among them its face's value in the
    /// fields `Filled`, or zero in those that are also `Cleared`. At an edge the later axis holds.
    template <int Dims, FieldMask Filled, FieldMask Cleared, class Cell, int Y, int V>
    HALOGEN_FN void fill(const Box& inside, Coord first, Cell (&cells)[Y][V]) const {
        HALOGEN_UNROLL
        for (int axis = 0; axis < Dims; ++axis) {
            // Few warps touch the faces in y and z, and all lanes of a warp agree on it.
            if (axis > 0 && first[axis] >= inside.low[axis] &&
                first[axis] + (axis == 1 ? Y : 1) <= inside.high[axis])
                continue;
            HALOGEN_UNROLL
            for (int i = 0; i < Y * V; ++i) {
                const int at = (first + Coord{i % V, i / V})[axis];
                const bool is_low = at < inside.low[axis], is_high = at >= inside.high[axis];
                for_each_slot<Cell>([&](auto slot) {
                    using Type = typename decltype(slot)::Type;
                    if (!has_field(Filled, slot.field)) return;
                    const int low_face = 2 * axis;
                    const Type low = number_as<Type>(values[low_face]);
                    const Type high = number_as<Type>(values[low_face + 1]);
                    const Type ghost = has_field(Cleared, slot.field) ? Type{}
                                       : is_low                       ? low
                                                                      : high;
                    const Type own = slot.of(cells[i / V][i % V]);
                    slot.of(cells[i / V][i % V]) = is_low | is_high ? ghost : own;
                });
            }
        }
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
