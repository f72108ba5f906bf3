#pragma once

// The passes of conjugate gradients. A direction is rounded to float, which changes where the next
// step goes; the solution and its residual then follow it in double.

#include <halogen/fields/memory/jobs.hpp>
#include <halogen/solvers/operators.hpp>

namespace halogen::detail {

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

/// Goes so far along a direction, and gives the cycle the new residual. Along the solution itself,
/// in double, it only turns the right-hand side into the residual. Its term is that squared.
template <class Matrix, class CycleMatrix, class T>
struct Descend {
    static constexpr int dims = Matrix::dims;
    static constexpr bool moves = sizeof(T) == sizeof(float);
    struct Result {
        double solution, residual;
        float right;
    };

    Matrix matrix;
    CycleMatrix cycle_matrix;
    const T* direction;
    double length, scale;
    double *solution, *residual;
    float* right;

    HALOGEN_FN Result compute(const Spot& at) const {
        const double left = residual[at.index] - length * matrix.times(at, Plain<T>{direction});
        return {moves ? solution[at.index] + length * direction[at.index] : 0, left,
                over_diagonal(static_cast<float>(scale * left), cycle_matrix.diagonal(at))};
    }
    HALOGEN_FN void store(const Spot& at, Result result) const {
        if constexpr (moves) solution[at.index] = result.solution;
        residual[at.index] = result.residual;
        right[at.index] = result.right;
    }
    HALOGEN_FN static double term(Result result) { return result.residual * result.residual; }
};

/// Of the cells that are no walls. Its term is 1, the value or its square.
struct Moment {
    static constexpr int dims = 3;

    const double* values;
    const float* diagonals;  ///< Null if there are no walls.
    int power;

    HALOGEN_FN double compute(const Spot& at) const {
        if (diagonals != nullptr && diagonals[at.index] == 0) return 0;
        return (power > 0 ? values[at.index] : 1) * (power > 1 ? values[at.index] : 1);
    }
    HALOGEN_FN void store(const Spot& /*at*/, double /*value*/) const {}
    HALOGEN_FN static double term(double value) { return value; }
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
