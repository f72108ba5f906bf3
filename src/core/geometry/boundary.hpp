#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <halogen/core/geometry/geometry.hpp>

namespace halogen {

/// A face of the grid.
enum class Face { x_low, x_high, y_low, y_high, z_low, z_high };

namespace detail {

enum class BoundaryKind { fixed, periodic, mirror, model, antimirror, value, gradient };

std::string_view kind_name(BoundaryKind kind);

struct Boundary {
    BoundaryKind kind = BoundaryKind::fixed;
    double value = 0;  ///< The number after the colon, for the kinds that have one.

    bool reflects() const {
        return kind == BoundaryKind::mirror || kind == BoundaryKind::antimirror;
    }
    /// Whether it says what holds on the face itself, and so depends on where a field's values lie.
    bool is_on_face() const {
        return kind == BoundaryKind::value || kind == BoundaryKind::gradient;
    }
    friend bool operator==(const Boundary&, const Boundary&) = default;
};

/// The rule that one field has on one Face.
struct BoundaryEntry {
    std::string field;
    int component;  ///< -1 for all.
    int face;
    Boundary rule;

    friend bool operator==(const BoundaryEntry&, const BoundaryEntry&) = default;
};

/// The rule of each face, by axis and then side (0 low, 1 high), and those of single fields.
struct Boundaries : std::array<std::array<Boundary, 2>, 3> {
    std::vector<BoundaryEntry> entries{};  ///< Sorted by field, component and face.

    Boundary of(std::string_view field, int component, int face) const;
    /// Whether all numbers of a cell have one rule there, wherever they lie.
    bool is_plain(int face) const;
    bool is_plain() const;
    /// Whether some ghosts there come from the model's function.
    bool has_model(int face) const;

    friend bool operator==(const Boundaries&, const Boundaries&) = default;
};

/// A ghost holds `constant` plus `sign` times the cell that is `inward` cells from the outermost.
struct GhostRule {
    int sign = 0, inward = 0;
    double constant = 0;
};

/// For the ghost `depth` beyond a face that is neither periodic nor the model's. `stagger` is the
/// field's offset across that face.
GhostRule ghost_rule(Boundary rule, const Geometry& grid, int face, double stagger, int depth);

/// Whether the rule sets the outermost cells themselves, since their values lie on the face.
bool holds_cells(Boundary rule, int face, double stagger);

Periodic periodic_axes(const Boundaries& boundaries);

/// A position beyond all cells, halos and ghosts, to which a halo's width can still be added.
inline constexpr int endless = 0x7FFF0000;
inline constexpr Box endless_box{{-endless, -endless, -endless}, {endless, endless, endless}};

/// The whole grid, without end along its periodic axes. All other cells are ghosts.
Box inside_of(Box whole, Periodic periodic);

/// Splits `box` at `width` from a face of a grid of that size: the part on the face's side, and the
/// rest. Either may be empty.
std::pair<Box, Box> split_off(const Box& box, Coord size, int axis, int side, int width);

/// The items between the commas, without spaces, and in lower case but for the names of fields.
/// Empty ones are left out.
std::vector<std::string> boundary_items(std::string_view text);

/// Reads "KIND" or "x=KIND,y-=KIND,u.y=KIND", left to right, over `base`. Throws InputError.
Boundaries parse_boundaries(std::string_view text, int dims, Boundaries base = {});

/// The shortest text from which parse_boundaries gives exactly these back.
std::string boundaries_text(const Boundaries& boundaries, int dims);

}  // namespace detail
}  // namespace halogen
