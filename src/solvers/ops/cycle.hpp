#pragma once

// The passes of a V-cycle, in float. A grid holds its right-hand side divided by its diagonal.

#include <halogen/solvers/multigrid/grid_shapes.hpp>
#include <halogen/solvers/ops/operators.hpp>

namespace halogen::detail {

/// A grid's values, each with that of its coarse cell added.
struct Corrected {
    const float *fine, *coarse;
    Strides coarse_layout;
    GridShape shape;

    HALOGEN_FN float operator()(const Spot& at) const {
        const Coord parent{shape.x.parent(at.cell.x), shape.y.parent(at.cell.y),
                           shape.z.parent(at.cell.z)};
        return fine[at.index] + coarse[coarse_layout.index(parent)];
    }
};

template <class Matrix>
struct Residuals {
    Matrix matrix;
    const float *right, *values;

    HALOGEN_FN float operator()(const Spot& at) const {
        return (right[at.index] - values[at.index]) * matrix.diagonal(at) +
               matrix.around(at, Plain<float>{values});
    }
};

template <class Values, int Dims>
struct Evaluate {
    static constexpr int dims = Dims;

    Values values;
    float* out;

    HALOGEN_FN float compute(const Spot& at) const { return values(at); }
    HALOGEN_FN void store(const Spot& at, float value) const { out[at.index] = value; }
};

/// A weighted Jacobi step. Its term is the result times the right-hand side.
template <class Matrix>
struct Relax {
    static constexpr int dims = Matrix::dims;
    struct Result {
        float value, right;
    };

    Matrix matrix;
    Plain<float> values;
    const float* right;
    float kept, of_right, of_neighbours;
    float* out;

    HALOGEN_FN Result compute(const Spot& at) const {
        const float diagonal = matrix.diagonal(at), own = right[at.index];
        const float value = kept * values(at) + of_right * own +
                            of_neighbours * over_diagonal(matrix.around(at, values), diagonal);
        return {diagonal > 0 ? value : 0, own * diagonal};
    }
    HALOGEN_FN void store(const Spot& at, Result result) const { out[at.index] = result.value; }
    HALOGEN_FN static double term(Result result) { return double{result.value} * result.right; }
};

/// Gives each coarse cell the sum of its fine cells' values as its right-hand side.
template <class Values, class Coarse>
struct Restrict {
    static constexpr int dims = Coarse::dims, cells_at_once = 1;

    Values values;
    Strides fine_layout;
    GridShape fine;
    Coarse coarse;
    float* out;

    HALOGEN_FN float compute(const Spot& at) const {
        const Coord first = first_child(fine, at.cell),
                    end = first_child(fine, at.cell + Coord{1, 1, 1});
        const Spot corner{first, fine_layout.index(first), fine_layout};
        const auto pair = [&](const Spot& low, int axis, const auto& value) {
            // Where there is no second cell, the first is read again: a branch would be slower.
            const bool has_two = first[axis] + 1 < end[axis];
            const float second = value(low.beside(axis, has_two ? 1 : 0));
            return value(low) + (has_two ? second : 0);
        };
        const auto row = [&](const Spot& low) { return pair(low, 0, values); };
        const auto slice = [&](const Spot& low) { return pair(low, 1, row); };
        return over_diagonal(dims == 2 ? slice(corner) : pair(corner, 2, slice),
                             coarse.diagonal(at));
    }
    HALOGEN_FN void store(const Spot& at, float value) const { out[at.index] = value; }
};

}  // namespace halogen::detail
