#pragma once

// The passes that make each grid's matrix from the coefficients.

#include <cmath>

#include <halogen/solvers/multigrid/grid_shapes.hpp>
#include <halogen/solvers/ops/operators.hpp>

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
    const double *a = nullptr, *b[3]{};  ///< All null if they are numbers.
    double a_number = 0;
    Point b_number{};

    HALOGEN_FN double b_at(const Spot& at, int axis) const {
        return a != nullptr ? b[axis][at.index] : b_number[axis];
    }

    /// A fixed face is half a cell away.
    HALOGEN_FN double edge(const Spot& at, int axis, int side) const {
        const bool touches = at.cell[axis] == (side == 0 ? 0 : size[axis] - 1);
        return touches && is_fixed[side][axis] != 0 ? 2 * b_at(at, axis) * per_square[axis] : 0;
    }

    HALOGEN_FN Terms operator()(const Spot& at) const {
        Terms terms{a != nullptr ? a[at.index] : a_number};
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            terms.edges[axis] = edge(at, axis, 0) + edge(at, axis, 1);
            if (size[axis] == 1 || (at.cell[axis] == 0 && periodic[axis] == 0)) continue;
            const double own = b_at(at, axis), other = b_at(at.beside(axis, -1), axis);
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
        const Box children{first_child(fine, at.cell), first_child(fine, at.cell + Coord{1, 1, 1})};
        for (int child = 0; child < 8; ++child) {
            const Coord place{child & 1, child >> 1 & 1, child >> 2}, cell = children.low + place;
            if (!children.contains(cell)) continue;
            const Terms terms = fine_terms(Spot{cell, fine_layout.index(cell), fine_layout});
            sum.absorption += terms.absorption;
            HALOGEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const int i = cell[axis], j = at.cell[axis];
                sum.edges[axis] +=
                    terms.edges[axis] * (fine[axis].width(i) / coarse[axis].width(j));
                if (place[axis] == 0 && coarse[axis].size > 1)
                    sum.faces[axis] +=
                        terms.faces[axis] * ((fine[axis].width(i - 1) + fine[axis].width(i)) /
                                             (coarse[axis].width(j - 1) + coarse[axis].width(j)));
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

/// What a stretched grid multiplies a cell's coefficient by: its volume, and for the `b` of an axis
/// also one over its width squared. Both are relative to the mean cell. `axis` is -1 for no `b`.
HALOGEN_FN double stretching(const GridShape& finest, Coord cell, int axis) {
    double factor = 1;
    HALOGEN_UNROLL
    for (int along = 0; along < 3; ++along) {
        const double* widths = finest[along].widths;
        if (widths != nullptr)
            factor = along == axis ? factor / widths[cell[along]] : factor * widths[cell[along]];
    }
    return factor;
}

/// A cell `insulates` if its `b` is zero, and `drains` if it conducts and has a sink.
enum class CellKind { insulates, conducts, drains };

/// Stores each cell's CellKind, and the weakest hold that the equation may have on a set of cells
/// by way of this one.
struct ClassifyCell {
    static constexpr int dims = 3, cells_at_once = 1;
    /// The hold of a cell that conducts along only some axes, if `forbids_channels`.
    static constexpr double channel = -1;
    struct Result {
        float kind;
        double hold;
    };

    Equation equation;
    GridShape shape;
    const double* sinks;
    /// 0 without walls. Else the cells along the longest axis, as walls may leave only a long way.
    double detour;
    bool forbids_channels;
    float* kinds;
    double* holds;

    HALOGEN_FN Result compute(const Spot& at) const {
        const double own_a = equation.a[at.index] / stretching(shape, at.cell, -1);
        double conductance = 0;
        bool is_blocked = false;
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const double b = equation.b_at(at, axis) / stretching(shape, at.cell, axis);
            conductance += b * equation.per_square[axis];
            is_blocked = is_blocked || (b == 0 && equation.per_square[axis] > 0);
        }
        const CellKind kind = conductance == 0      ? CellKind::insulates
                              : sinks[at.index] > 0 ? CellKind::drains
                                                    : CellKind::conducts;
        double hold = own_a + conductance;
        // Walls may cut off a set of cells that only its `a` holds.
        if (detour > 0) hold = own_a > 0 ? std::max(own_a, 0x1p-52 * conductance) : hold / detour;
        if (hold == 0) hold = HUGE_VAL;
        return {static_cast<float>(static_cast<int>(kind)),
                forbids_channels && is_blocked && conductance > 0 ? channel : hold};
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
