#pragma once

#include <halogen/core/geometry/coord.hpp>

namespace halogen {

/// The whole grid, in cells and in physical units.
struct Geometry {
    int dims = 0;
    Coord size{1, 1, 1};
    Point spacing{1, 1, 1};
    Point origin{};  ///< The low corner of the first cell.

    HALOGEN_FN constexpr Box box() const { return {{}, size}; }

    /// The physical place of a cell's centre; 0 on an axis that the grid lacks.
    HALOGEN_FN constexpr Point centre(Coord p) const {
        return {origin.x + (p.x + 0.5) * spacing.x,
                dims > 1 ? origin.y + (p.y + 0.5) * spacing.y : 0,
                dims > 2 ? origin.z + (p.z + 0.5) * spacing.z : 0};
    }
};

namespace detail {

/// Positions are ints with room for halos, and a random counter has 48 bits for the cell.
inline constexpr int max_axis = 2'000'000'000;
inline constexpr Index max_cells = Index{1} << 48;

/// Checks what a user gave, and throws InputError. A spacing with only x set holds for all axes.
Geometry make_geometry(int dims, Coord size, Point spacing, Point origin);

/// A user's box, with the axes that the grid lacks filled in. Throws InputError unless inside.
Box checked_box(const Geometry& geometry, Box box);

}  // namespace detail
}  // namespace halogen
