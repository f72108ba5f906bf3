#pragma once

// What adds to running sums. Each takes a `part` of the `box` that the sums have, and they lie as
// (array, cell of `box`, component).

#include <halogen/fields/memory/ops.hpp>

namespace halogen::detail {

/// One number of a field, and its place in an array of sums.
struct Sampler {
    FieldView view;
    Box part, box;

    Index count() const { return part.count() * view.components; }
    HALOGEN_FN Index array_length() const { return box.count() * view.components; }
    HALOGEN_FN Index place(Index i) const {
        return index_in(box, position_in(part, i / view.components)) * view.components +
               i % view.components;
    }
    HALOGEN_FN double value(Index i) const {
        return number_at(view.data, view.type,
                         view.layout.index(position_in(part, i / view.components)) +
                             i % view.components * view.layout.plane);
    }
};

/// Adds the field times a factor for each array.
struct Transform {
    static constexpr int most_arrays = 64;

    Sampler field;
    int arrays;
    double factors[most_arrays];
    double* sums;

    HALOGEN_FN void operator()(Index i) const {
        const double value = field.value(i);
        double* sum = sums + field.place(i);
        for (int k = 0; k < arrays; ++k) sum[k * field.array_length()] += factors[k] * value;
    }
};

/// Updates a weighted mean and variance, which loses no digits to a large mean: D. H. D. West,
/// Communications of the ACM 22 (1979).
struct Average {
    enum Array { mean, variance, deviation, arrays };

    Sampler field;
    double share;  ///< This sample's, of all the weight so far.
    double* sums;

    HALOGEN_FN void operator()(Index i) const {
        const Index length = field.array_length();
        double* own = sums + field.place(i);
        const double off = own[deviation * length] = field.value(i) - own[mean * length];
        own[mean * length] += share * off;
        own[variance * length] = (1 - share) * (own[variance * length] + share * (off * off));
    }
};

/// The same for a covariance, from the deviations that Average has left. It takes a cell's index.
struct Covary {
    const double* deviations[2];
    Index strides[2];
    double share;
    double* covariances;

    HALOGEN_FN void operator()(Index i) const {
        const double product = deviations[0][i * strides[0]] * deviations[1][i * strides[1]];
        covariances[i] = (1 - share) * (covariances[i] + share * product);
    }
};

}  // namespace halogen::detail
