#pragma once

// Sums over the finest grid and its closed regions, and the passes that take their means out.

#include <cmath>

#include <halogen/core/numerics/exact_sum.hpp>
#include <halogen/fields/reduce/reduction.hpp>
#include <halogen/solvers/ops/operators.hpp>

namespace halogen::detail {

/// What a value adds to a `sum`, a `norm1` or the square of a `norm2`.
HALOGEN_FN double term_of(Reduction kind, double value) {
    return kind == Reduction::sum     ? value
           : kind == Reduction::norm1 ? std::fabs(value)
                                      : value * value;
}

/// Sums over the cells that are no walls.
struct Moment {
    static constexpr int dims = 3;

    const double* values;
    const float* diagonals;  ///< Null if there are no walls.
    Reduction kind;

    HALOGEN_FN double compute(const Spot& at) const {
        const double term = term_of(kind, values[at.index]);
        return diagonals != nullptr && diagonals[at.index] == 0 ? 0 : term;
    }
    HALOGEN_FN void store(const Spot& /*at*/, double /*value*/) const {}
    HALOGEN_FN static double term(double value) { return value; }
};

/// The same for the sum of the values times their weights.
struct WeightedSum {
    static constexpr int dims = 3;

    const double *values, *weights;
    const float* diagonals;

    HALOGEN_FN double compute(const Spot& at) const {
        const double term = values[at.index] * weights[at.index];
        return diagonals != nullptr && diagonals[at.index] == 0 ? 0 : term;
    }
    HALOGEN_FN void store(const Spot& /*at*/, double /*value*/) const {}
    HALOGEN_FN static double term(double value) { return value; }
};

/// Null stands for weights of 1.
HALOGEN_FN double weight_at(const double* weights, Index i) {
    return weights != nullptr ? weights[i] : 1;
}

/// Cells that follow each other along x, and the number of the set that they belong to.
struct RowSegment {
    Coord first;
    int length;
    Index set;
};

/// Adds a segment's cells to its set's sum.
struct SumSegment {
    const RowSegment* segments;
    Strides layout;
    const double *values, *weights;
    Reduction kind;
    ExactSum* sums;

    HALOGEN_FN void operator()(Index i) const {
        const RowSegment segment = segments[i];
        const Index first = layout.index(segment.first);
        const auto spill = [&](double rest) { sums[segment.set].add_atomically(rest); };
        Accumulator<> sum;
        for (Index at = first; at < first + segment.length; ++at)
            if (const double rest = sum.add(term_of(kind, values[at] * weight_at(weights, at)));
                rest != 0)
                spill(rest);
        sum.flush(spill);
    }
};

/// Takes its set's amount, times the cell's weight, from each cell of a segment.
struct LowerSegment {
    const RowSegment* segments;
    Strides layout;
    const double *amounts, *weights;
    double* values;

    HALOGEN_FN void operator()(Index i) const {
        const RowSegment segment = segments[i];
        const Index first = layout.index(segment.first);
        for (Index at = first; at < first + segment.length; ++at)
            values[at] -= amounts[segment.set] * weight_at(weights, at);
    }
};

/// Adds `shift` times their weights to the cells that are no walls, or clears them.
struct Adjust {
    static constexpr int dims = 3;

    double* values;
    const float* diagonals;
    double shift;
    bool clears = false;
    const double* weights = nullptr;

    HALOGEN_FN double compute(const Spot& at) const {
        const bool is_wall = diagonals != nullptr && diagonals[at.index] == 0;
        const double shifted = values[at.index] + shift * weight_at(weights, at.index);
        return is_wall ? values[at.index] : clears ? 0 : shifted;
    }
    HALOGEN_FN void store(const Spot& at, double value) const { values[at.index] = value; }
};

}  // namespace halogen::detail
