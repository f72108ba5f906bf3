#pragma once

// Between a simulator's fields and the finest grid.

#include <halogen/fields/memory/ops.hpp>
#include <halogen/solvers/ops/setup.hpp>

namespace halogen::detail {

/// Reads a simulator's field of any type, or a number if it has no data. It multiplies that by
/// the `stretching` of that shape and axis.
struct Import {
    static constexpr int dims = 3;

    FieldView from;
    double number;
    GridShape shape;
    int axis;
    double* out;

    HALOGEN_FN double compute(const Spot& at) const {
        const double value = from.data == nullptr
                                 ? number
                                 : number_at(from.data, from.type, from.layout.index(at.cell));
        return value * stretching(shape, at.cell, axis);
    }
    HALOGEN_FN void store(const Spot& at, double value) const { out[at.index] = value; }
};

/// Adds to the source of a face's cells what a `gradient` lets in.
struct AddInflow {
    static constexpr int dims = 3, cells_at_once = 1;

    Equation equation;
    GridShape shape;
    int axis;
    double per_b;
    double* source;

    HALOGEN_FN double compute(const Spot& at) const {
        const double factor = equation.a != nullptr ? 1 : stretching(shape, at.cell, axis);
        return source[at.index] + per_b * factor * equation.b_at(at, axis);
    }
    HALOGEN_FN void store(const Spot& at, double value) const { source[at.index] = value; }
};

/// Writes a simulator's float or double field.
struct Export {
    static constexpr int dims = 3;

    const double* values;
    FieldView to;

    HALOGEN_FN double compute(const Spot& at) const { return values[at.index]; }
    HALOGEN_FN void store(const Spot& at, double value) const {
        if (to.type == ScalarType::f64)
            static_cast<double*>(to.data)[to.layout.index(at.cell)] = value;
        else
            static_cast<float*>(to.data)[to.layout.index(at.cell)] = static_cast<float>(value);
    }
};

}  // namespace halogen::detail
