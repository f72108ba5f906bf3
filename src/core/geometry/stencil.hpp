#pragma once

#include <halogen/core/geometry/coord.hpp>

namespace halogen {

/// The neighbours that a model may read.
struct Stencil {
    int dims;
    int radius;
    bool diagonals;

    HALOGEN_FN constexpr bool contains(Coord offset) const {
        const Coord reach = detail::on_axes(dims, radius);
        int moved = 0;
        for (int axis = 0; axis < 3; ++axis) {
            if (offset[axis] < -reach[axis] || offset[axis] > reach[axis]) return false;
            moved += offset[axis] != 0 ? 1 : 0;
        }
        return diagonals || moved <= 1;
    }
};

/// The cells up to `radius` away along one axis.
template <int Dims>
constexpr Stencil star(int radius) {
    static_assert(Dims >= 1 && Dims <= 3, "A grid has 1, 2 or 3 dimensions.");
    return {Dims, radius, false};
}

/// The cells up to `radius` away along every axis, diagonals included.
template <int Dims>
constexpr Stencil box(int radius) {
    return {Dims, star<Dims>(radius).radius, true};
}

}  // namespace halogen
