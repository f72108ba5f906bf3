#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen {

/// A face of the grid.
enum class Face { x_low, x_high, y_low, y_high, z_low, z_high };

namespace detail {

enum class BoundaryKind { fixed, periodic, mirror, model, antimirror };

struct Boundary {
    BoundaryKind kind = BoundaryKind::fixed;
    double value = 0;  ///< What a fixed face's ghosts hold.

    bool reflects() const {
        return kind == BoundaryKind::mirror || kind == BoundaryKind::antimirror;
    }
    friend bool operator==(const Boundary&, const Boundary&) = default;
};

/// The rule of each face, by axis and then side (0 low, 1 high).
using Boundaries = std::array<std::array<Boundary, 2>, 3>;

using Periodic = std::array<bool, 3>;
Periodic periodic_axes(const Boundaries& boundaries);

/// A position beyond all cells, halos and ghosts, to which a halo's width can still be added.
inline constexpr int endless = 0x7FFF0000;
inline constexpr Box endless_box{{-endless, -endless, -endless}, {endless, endless, endless}};

/// The whole grid, without end along its periodic axes. All other cells are ghosts.
Box inside_of(Box whole, Periodic periodic);

/// Splits `box` at `width` from a face of a grid of that size: the part on the face's side, and the
/// rest. Either may be empty.
std::pair<Box, Box> split_off(const Box& box, Coord size, int axis, int side, int width);

/// The items between the commas, in lower case and without spaces. Empty ones are left out.
std::vector<std::string> boundary_items(std::string_view text);

/// Reads "KIND" or "x=KIND,y-=KIND,...", left to right, over `base`. Throws InputError.
Boundaries parse_boundaries(std::string_view text, int dims, Boundaries base = {});

/// The shortest text from which parse_boundaries gives exactly these back.
std::string boundaries_text(const Boundaries& boundaries, int dims);

}  // namespace detail
}  // namespace halogen
