#pragma once

// The passes of conjugate gradients. A direction is rounded to float, which changes where the next
// step goes; the solution and its residual then follow it in double.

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
        const double own = solution[at.index];
        double right = residual[at.index], left = right - matrix.a(at) * own;
        HALOGEN_UNROLL
        for (int face = 0; face < 2 * dims; ++face) {
            const int axis = face / 2, side = face % 2;
            const int end = equation.periodic[axis] != 0 ? -1 : side * (equation.size[axis] - 1);
            const double held = equation.held[side][axis];
            const double to_face =
                2 * equation.is_fixed[side][axis] * equation.per_square[axis] * matrix.b(at, axis);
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

}  // namespace halogen::detail
