#pragma once

#include <halogen/fields/memory/ops.hpp>

namespace halogen::detail {

/// Gives a floating-point field values between two arrays, which lie as (cell, component).
struct Blend {
    FieldView field;
    Box box;
    const double *from, *to;
    double share;

    HALOGEN_FN void operator()(Index cell) const {
        for (int k = 0; k < field.components; ++k) {
            const Index i = cell * field.components + k;
            const Index place = field.layout.index(position_in(box, cell)) + k * field.layout.plane;
            const double value = from[i] + share * (to[i] - from[i]);
            if (field.type == ScalarType::f64)
                static_cast<double*>(field.data)[place] = value;
            else if (field.type == ScalarType::f32)
                static_cast<float*>(field.data)[place] = static_cast<float>(value);
            else
                static_cast<Half*>(field.data)[place] = static_cast<float>(value);
        }
    }
};

}  // namespace halogen::detail
