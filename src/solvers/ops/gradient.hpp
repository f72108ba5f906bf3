#pragma once

// The passes of conjugate gradients. A direction is rounded to float, which changes where the next
// step goes; the solution and its residual then follow it in double.

#include <halogen/core/numerics/exact_sum.hpp>
#include <halogen/fields/memory/ops.hpp>
#include <halogen/fields/reduce/reduction.hpp>
#include <halogen/solvers/ops/setup.hpp>

namespace halogen::detail {

/// Turns `f` into the residual. Each flux comes from a difference, so that an offset of the
/// solution adds no rounding. Its term is the square of the right-hand side, with the fixed faces'
/// part.
template <class Matrix, class CycleMatrix>
struct StartResidual {
    static constexpr int dims = Matrix::dims, cells_at_once = 2;
    struct Result {
        double residual, right;
    };

    Matrix matrix;
    CycleMatrix cycle_matrix;
    Equation equation;
    const double* solution;
    double* residual;

    HALOGEN_FN Result compute(const Spot& at) const {
        const double own = solution[at.index], b = matrix.b(at);
        double right = residual[at.index], left = right - matrix.a(at) * own;
        HALOGEN_UNROLL
        for (int face = 0; face < 2 * dims; ++face) {
            const int axis = face / 2, side = face % 2;
            const int end = equation.periodic[axis] != 0 ? -1 : side * (equation.size[axis] - 1);
            const double held = equation.held[side][axis];
            const double to_face =
                2 * equation.is_fixed[side][axis] * equation.per_square[axis] * b;
            const double inner = matrix.low_face(at.beside(axis, side), axis) *
                                 (own - solution[at.beside(axis, 2 * side - 1).index]);
            left -= at.cell[axis] == end ? to_face * (own - held) : inner;
            right += at.cell[axis] == end ? to_face * held : 0;
        }
        const bool is_wall = cycle_matrix.diagonal(at) == 0;
        return {is_wall ? 0 : left, is_wall ? 0 : right};
    }
    HALOGEN_FN void store(const Spot& at, Result result) const {
        residual[at.index] = result.residual;
    }
    HALOGEN_FN static double term(Result result) { return result.right * result.right; }
};

/// Gives the cycle the residual. Its term is the square of the solution.
template <class CycleMatrix>
struct FeedCycle {
    static constexpr int dims = CycleMatrix::dims;
    struct Result {
        double solution;
        float right;
    };

    CycleMatrix cycle_matrix;
    double scale;
    const double *solution, *residual;
    float* right;

    HALOGEN_FN Result compute(const Spot& at) const {
        const float diagonal = cycle_matrix.diagonal(at);
        const double value = solution[at.index];
        return {diagonal > 0 ? value : 0,
                over_diagonal(static_cast<float>(scale * residual[at.index]), diagonal)};
    }
    HALOGEN_FN void store(const Spot& at, Result result) const { right[at.index] = result.right; }
    HALOGEN_FN static double term(Result result) { return result.solution * result.solution; }
};

/// Makes the next direction. Its term is that times the matrix times itself.
template <class Matrix>
struct Turn {
    static constexpr int dims = Matrix::dims;
    struct Result {
        float direction;
        double product;
    };

    Matrix matrix;
    const float *preconditioned, *last;
    float share_of_last;
    float* out;

    HALOGEN_FN Result compute(const Spot& at) const {
        const auto direction = [&](const Spot& in) {
            return preconditioned[in.index] + share_of_last * last[in.index];
        };
        return {direction(at), matrix.times(at, direction)};
    }
    HALOGEN_FN void store(const Spot& at, Result result) const { out[at.index] = result.direction; }
    HALOGEN_FN static double term(Result result) { return result.direction * result.product; }
};

/// Goes so far along a direction, and gives the cycle the new residual. Its term is the square of
/// the direction.
template <class Matrix, class CycleMatrix>
struct Descend {
    static constexpr int dims = Matrix::dims;
    struct Result {
        double solution, residual;
        float right, direction;
    };

    Matrix matrix;
    CycleMatrix cycle_matrix;
    const float* direction;
    double length, scale;
    double *solution, *residual;
    float* right;

    HALOGEN_FN Result compute(const Spot& at) const {
        const double left = residual[at.index] - length * matrix.times(at, Plain<float>{direction});
        return {solution[at.index] + length * direction[at.index], left,
                over_diagonal(static_cast<float>(scale * left), cycle_matrix.diagonal(at)),
                direction[at.index]};
    }
    HALOGEN_FN void store(const Spot& at, Result result) const {
        solution[at.index] = result.solution;
        residual[at.index] = result.residual;
        right[at.index] = result.right;
    }
    HALOGEN_FN static double term(Result result) {
        return double{result.direction} * result.direction;
    }
};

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
    const double* values;
    Reduction kind;
    ExactSum* sums;

    HALOGEN_FN void operator()(Index i) const {
        const RowSegment segment = segments[i];
        const double* row = values + layout.index(segment.first);
        const auto spill = [&](double rest) { sums[segment.set].add_atomically(rest); };
        Accumulator<> sum;
        for (int x = 0; x < segment.length; ++x)
            if (const double rest = sum.add(term_of(kind, row[x])); rest != 0) spill(rest);
        sum.flush(spill);
    }
};

/// Takes its set's amount from each cell of a segment.
struct LowerSegment {
    const RowSegment* segments;
    Strides layout;
    const double* amounts;
    double* values;

    HALOGEN_FN void operator()(Index i) const {
        const RowSegment segment = segments[i];
        double* row = values + layout.index(segment.first);
        for (int x = 0; x < segment.length; ++x) row[x] -= amounts[segment.set];
    }
};

/// Adds `shift` to the cells that are no walls, or clears them.
struct Adjust {
    static constexpr int dims = 3;

    double* values;
    const float* diagonals;
    double shift;
    bool clears = false;

    HALOGEN_FN double compute(const Spot& at) const {
        const bool is_wall = diagonals != nullptr && diagonals[at.index] == 0;
        return is_wall ? values[at.index] : clears ? 0 : values[at.index] + shift;
    }
    HALOGEN_FN void store(const Spot& at, double value) const { values[at.index] = value; }
};

/// Reads a simulator's field of any type, or a number if it has no data.
struct Import {
    static constexpr int dims = 3;

    FieldView from;
    double number;
    double* out;

    HALOGEN_FN double compute(const Spot& at) const {
        return from.data == nullptr ? number
                                    : number_at(from.data, from.type, from.layout.index(at.cell));
    }
    HALOGEN_FN void store(const Spot& at, double value) const { out[at.index] = value; }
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
