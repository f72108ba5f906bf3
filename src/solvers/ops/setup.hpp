#pragma once

// The passes that make each grid's matrix from the coefficients.

#include <cmath>

#include <halogen/solvers/grid_shapes.hpp>
#include <halogen/solvers/operators.hpp>

namespace halogen::detail {

/// What a cell brings to its grid's matrix.
struct Terms {
    double absorption = 0;  ///< From `a`.
    Point faces{};          ///< Its low ones; zero at a face of the grid that is not periodic.
    Point edges{};          ///< Its conductance to fixed faces, along each axis.

    HALOGEN_FN double sink() const { return absorption + edges.x + edges.y + edges.z; }
};

/// The equation on the finest grid.
struct Equation {
    Coord size;
    Point per_square;  ///< One over the spacing squared.
    Coord periodic;
    Coord is_fixed[2];  ///< By side.
    Point held[2];
    const double *a = nullptr, *b = nullptr;  ///< Both null if they are numbers.
    double a_number = 0, b_number = 0;

    HALOGEN_FN double b_at(const Spot& at) const { return b != nullptr ? b[at.index] : b_number; }

    /// A fixed face is half a cell away.
    HALOGEN_FN double edge(const Spot& at, int axis, int side) const {
        const bool touches = at.cell[axis] == (side == 0 ? 0 : size[axis] - 1);
        return touches && is_fixed[side][axis] != 0 ? 2 * b_at(at) * per_square[axis] : 0;
    }

    HALOGEN_FN Terms operator()(const Spot& at) const {
        Terms terms{a != nullptr ? a[at.index] : a_number};
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            terms.edges[axis] = edge(at, axis, 0) + edge(at, axis, 1);
            if (size[axis] == 1 || (at.cell[axis] == 0 && periodic[axis] == 0)) continue;
            const double own = b_at(at), other = b_at(at.beside(axis, -1));
            if (own > 0 && other > 0)
                terms.faces[axis] = own * (2 * other / (own + other)) * per_square[axis];
        }
        return terms;
    }
};

/// The same on a coarser grid. A 2-D grid's arrays for z are null.
struct StoredTerms {
    float *absorptions, *faces[3], *edges[3];

    HALOGEN_FN Terms operator()(const Spot& at) const {
        Terms terms{absorptions[at.index]};
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (faces[axis] == nullptr) continue;
            terms.faces[axis] = faces[axis][at.index];
            terms.edges[axis] = edges[axis][at.index];
        }
        return terms;
    }
};

/// Stores the finest grid's matrix, in double and, times `scale`, its faces in float.
struct Discretise {
    static constexpr int dims = 3, cells_at_once = 1;

    Equation equation;
    double scale;
    double *sinks, *faces[3];
    float* short_faces[3];

    HALOGEN_FN Terms compute(const Spot& at) const { return equation(at); }
    HALOGEN_FN void store(const Spot& at, const Terms& terms) const {
        sinks[at.index] = terms.sink();
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (faces[axis] == nullptr) continue;
            faces[axis][at.index] = terms.faces[axis];
            short_faces[axis][at.index] = static_cast<float>(scale * terms.faces[axis]);
        }
    }
};

/// A coarse face conducts as its fine faces do side by side, over its own longer distance.
template <class Fine>
struct Coarsen {
    static constexpr int dims = 3, cells_at_once = 1;

    Fine fine_terms;
    double scale;
    Strides fine_layout;
    GridShape fine, coarse;
    StoredTerms out;

    HALOGEN_FN Terms compute(const Spot& at) const {
        Terms sum;
        for (int child = 0; child < 8; ++child) {
            const Coord place{child & 1, child >> 1 & 1, child >> 2}, halved = fine.halved;
            const Coord cell =
                Coord{at.cell.x << halved.x, at.cell.y << halved.y, at.cell.z << halved.z} + place;
            if (place.x > halved.x || place.y > halved.y || place.z > halved.z ||
                !Box{{}, fine.size}.contains(cell))
                continue;
            const Terms terms = fine_terms(Spot{cell, fine_layout.index(cell), fine_layout});
            sum.absorption += terms.absorption;
            HALOGEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const int i = cell[axis], j = at.cell[axis];
                sum.edges[axis] +=
                    terms.edges[axis] * (fine.width(axis, i) / coarse.width(axis, j));
                if (place[axis] == 0 && coarse.size[axis] > 1)
                    sum.faces[axis] +=
                        terms.faces[axis] * ((fine.width(axis, i - 1) + fine.width(axis, i)) /
                                             (coarse.width(axis, j - 1) + coarse.width(axis, j)));
            }
        }
        return sum;
    }
    HALOGEN_FN void store(const Spot& at, const Terms& terms) const {
        out.absorptions[at.index] = static_cast<float>(scale * terms.absorption);
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (out.faces[axis] == nullptr) continue;
            out.faces[axis][at.index] = static_cast<float>(scale * terms.faces[axis]);
            out.edges[axis][at.index] = static_cast<float>(scale * terms.edges[axis]);
        }
    }
};

/// Once the faces' halos are there.
template <class Own>
struct SumDiagonal {
    static constexpr int dims = 3, cells_at_once = 1;

    Own terms;
    double scale;
    const float* faces[3];
    float* out;

    HALOGEN_FN float compute(const Spot& at) const {
        double sum = scale * terms(at).sink();
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            if (faces[axis] != nullptr)
                sum += double{faces[axis][at.index]} + faces[axis][at.beside(axis, 1).index];
        return static_cast<float>(sum);
    }
    HALOGEN_FN void store(const Spot& at, float value) const { out[at.index] = value; }
};

/// A cell `insulates` if its `b` is zero, and `drains` if it conducts and has a sink.
enum class CellKind { insulates, conducts, drains };

/// Stores each cell's CellKind, and the weakest hold that the equation may have on a set of cells
/// by way of this one.
struct ClassifyCell {
    static constexpr int dims = 3;
    struct Result {
        float kind;
        double hold;
    };

    const double *a, *b, *sinks;
    double per_square;  ///< Summed over the axes.
    /// 0 without walls. Else the cells along the longest axis, as walls may leave only a long way.
    double detour;
    float* kinds;
    double* holds;

    HALOGEN_FN Result compute(const Spot& at) const {
        const double own_a = a[at.index], conductance = b[at.index] * per_square;
        const CellKind kind = b[at.index] == 0      ? CellKind::insulates
                              : sinks[at.index] > 0 ? CellKind::drains
                                                    : CellKind::conducts;
        double hold = own_a + conductance;
        // Walls may cut off a set of cells that only its `a` holds.
        if (detour > 0) hold = own_a > 0 ? std::max(own_a, 0x1p-52 * conductance) : hold / detour;
        return {static_cast<float>(static_cast<int>(kind)), hold > 0 ? hold : HUGE_VAL};
    }
    HALOGEN_FN void store(const Spot& at, Result result) const {
        kinds[at.index] = result.kind;
        holds[at.index] = result.hold;
    }
};

/// Gives each cell the value of the one before it, which may lie in the halo.
struct CopyFromBehind {
    static constexpr int dims = 3, cells_at_once = 1;

    const double* values;
    int axis;
    double* out;

    HALOGEN_FN double compute(const Spot& at) const { return values[at.beside(axis, -1).index]; }
    HALOGEN_FN void store(const Spot& at, double value) const { out[at.index] = value; }
};

}  // namespace halogen::detail
