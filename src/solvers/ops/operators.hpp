#pragma once

// The matrix of one grid. Each face between two cells has a *conductance*, and each cell a *sink*,
// which is `a` and the conductances to fixed faces. All ghosts are zero. `Dims` is 2 or 3: a 1-D
// grid is one row.
//
// On a stretched grid, each cell's equation is multiplied by its volume, which makes the matrix
// symmetric. It is then that of a uniform grid with other coefficients: see `Import`.

#include <halogen/storage/copy/field_view.hpp>

namespace halogen::detail {

/// A cell, and where it lies in each of its grid's arrays.
struct Spot {
    Coord cell;
    Index index;
    const Strides& layout;

    HALOGEN_FN Spot beside(int axis, int by) const {
        const Index stride = axis == 0 ? 1 : axis == 1 ? layout.row : layout.slice;
        return {cell + Coord{axis == 0 ? by : 0, axis == 1 ? by : 0, axis == 2 ? by : 0},
                index + by * stride, layout};
    }
};

/// Values that lie in an array.
template <class T>
struct Plain {
    const T* array;
    HALOGEN_FN T operator()(const Spot& at) const { return array[at.index]; }
};

/// For the cycle, on the finest grid, if the coefficients are numbers.
template <int Dims>
struct UniformMatrix {
    static constexpr int dims = Dims;

    Vec<float> conductance;
    float inner_diagonal;
    Vec<float> at_low_face, at_high_face;  ///< What the diagonal has more there.
    Coord last;

    HALOGEN_FN float diagonal(const Spot& at) const {
        float across = inner_diagonal;
        HALOGEN_UNROLL
        for (int axis = Dims - 1; axis >= 0; --axis)
            across += (at.cell[axis] == 0 ? at_low_face[axis] : 0) +
                      (at.cell[axis] == last[axis] ? at_high_face[axis] : 0);
        return across;
    }

    /// The neighbours' values, each times its conductance.
    template <class Values>
    HALOGEN_FN float around(const Spot& at, const Values& value) const {
        const auto along = [&](int axis) {
            return conductance[axis] * (value(at.beside(axis, -1)) + value(at.beside(axis, 1)));
        };
        return Dims == 2 ? along(0) + along(1) : along(0) + along(1) + along(Dims - 1);
    }
};

/// For the cycle. A cell whose diagonal is zero is a wall.
template <int Dims>
struct StoredMatrix {
    static constexpr int dims = Dims;

    const float* diagonals;
    const float* faces[3];  ///< Each cell's low ones.

    HALOGEN_FN float diagonal(const Spot& at) const { return diagonals[at.index]; }

    template <class Values>
    HALOGEN_FN float around(const Spot& at, const Values& value) const {
        const auto along = [&](int axis) {
            const Spot next = at.beside(axis, 1);
            return faces[axis][at.index] * value(at.beside(axis, -1)) +
                   faces[axis][next.index] * value(next);
        };
        return Dims == 2 ? along(0) + along(1) : along(0) + along(1) + along(Dims - 1);
    }
};

/// For the residual, if the coefficients are numbers. It takes differences first, so that a small
/// `a` is not lost beside a large diagonal.
template <int Dims>
struct UniformFluxMatrix {
    static constexpr int dims = Dims;

    double a_number;
    Point b_number, conductance;
    /// What a cell's own weight of 2 gains there: 1 at a fixed face, and -1 at a closed one.
    Point at_low_face, at_high_face;
    Coord last;

    HALOGEN_FN double a(const Spot& /*at*/) const { return a_number; }
    HALOGEN_FN double b(const Spot& /*at*/, int axis) const { return b_number[axis]; }
    HALOGEN_FN double low_face(const Spot& /*at*/, int axis) const { return conductance[axis]; }

    template <class Values>
    HALOGEN_FN double times(const Spot& at, const Values& value) const {
        const double own = value(at);
        double total = a_number * own;
        HALOGEN_UNROLL
        for (int axis = 0; axis < Dims; ++axis) {
            const double weight = 2 + (at.cell[axis] == 0 ? at_low_face[axis] : 0) +
                                  (at.cell[axis] == last[axis] ? at_high_face[axis] : 0);
            total += conductance[axis] * (weight * own - (double{value(at.beside(axis, -1))} +
                                                          double{value(at.beside(axis, 1))}));
        }
        return total;
    }
};

/// The same for fields. It sums fluxes, so a weak one is not lost beside a strong one.
template <int Dims>
struct FluxMatrix {
    static constexpr int dims = Dims;

    const double *as, *bs[3], *sinks;
    const double* faces[3];

    HALOGEN_FN double a(const Spot& at) const { return as[at.index]; }
    HALOGEN_FN double b(const Spot& at, int axis) const { return bs[axis][at.index]; }
    HALOGEN_FN double low_face(const Spot& at, int axis) const { return faces[axis][at.index]; }

    template <class Values>
    HALOGEN_FN double times(const Spot& at, const Values& value) const {
        const double own = value(at);
        double total = sinks[at.index] * own;
        HALOGEN_UNROLL
        for (int axis = 0; axis < Dims; ++axis) {
            const Spot next = at.beside(axis, 1);
            total += faces[axis][at.index] * (own - value(at.beside(axis, -1))) +
                     faces[axis][next.index] * (own - value(next));
        }
        return total;
    }
};

/// What a SeparableMatrix has for one place along an axis: over the cell's volume, its conductances
/// to the cells before and after it and to fixed faces. The `sink` along x also has `a`.
template <class Real>
struct alignas(16) AxisTerms {
    Real low, high, sink, width;
};

/// If the coefficients are numbers but the grid is stretched. It serves all grids in float, and the
/// residual in double.
template <int Dims, class Real>
struct SeparableMatrix {
    static constexpr int dims = Dims;

    Real a_number;
    Point b_number;
    const AxisTerms<Real>* tables[Dims];  ///< For every cell, and for one more.

    HALOGEN_FN AxisTerms<Real> terms(const Spot& at, int axis) const {
        return tables[axis][at.cell[axis]];
    }
    HALOGEN_FN Real volume(const Spot& at) const {
        const Real area = terms(at, 0).width * terms(at, 1).width;
        return Dims == 2 ? area : area * terms(at, Dims - 1).width;
    }

    HALOGEN_FN Real diagonal(const Spot& at) const {
        return over_axes(
            at, [](int /*axis*/, AxisTerms<Real> own) { return own.low + own.high + own.sink; });
    }
    template <class Values>
    HALOGEN_FN Real around(const Spot& at, const Values& value) const {
        return over_axes(at, [&](int axis, AxisTerms<Real> own) {
            return own.low * value(at.beside(axis, -1)) + own.high * value(at.beside(axis, 1));
        });
    }

    HALOGEN_FN Real a(const Spot& at) const { return a_number * volume(at); }
    HALOGEN_FN Real b(const Spot& at, int axis) const {
        const Real width = terms(at, axis).width;
        return b_number[axis] * volume(at) / (width * width);
    }
    HALOGEN_FN Real low_face(const Spot& at, int axis) const {
        return terms(at, axis).low * volume(at);
    }
    template <class Values>
    HALOGEN_FN Real times(const Spot& at, const Values& value) const {
        const Real centre = value(at);
        return over_axes(at, [&](int axis, AxisTerms<Real> own) {
            return own.sink * centre + own.low * (centre - value(at.beside(axis, -1))) +
                   own.high * (centre - value(at.beside(axis, 1)));
        });
    }

private:
    /// The sum of the axes' parts, times the volume.
    template <class Part>
    HALOGEN_FN Real over_axes(const Spot& at, Part part) const {
        const Real plane = part(0, terms(at, 0)) + part(1, terms(at, 1));
        return (Dims == 2 ? plane : plane + part(Dims - 1, terms(at, Dims - 1))) * volume(at);
    }
};

/// Zero in a wall.
HALOGEN_FN float over_diagonal(float value, float diagonal) {
    return (diagonal > 0 ? value : 0) / (diagonal > 0 ? diagonal : 1);
}

}  // namespace halogen::detail
