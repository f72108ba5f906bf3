#pragma once

// Where input files lie, by their coordinates. Failures throw InputError.

#include <array>

#include <halogen/core/model/run_record.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {

/// Ends each refusal of a file's coordinates.
inline constexpr const char* way_to_ignore_coordinates =
    "--ignore-coordinates (for `load`, ignore_coordinates) takes its cells as they are";

/// A number from a file, and by how much rounding may have moved it.
struct Rounded {
    double value = 0, error = 0;
};

struct AxisPlacement {
    std::string name, unit;
    Rounded spacing;
    std::optional<Rounded> origin;  ///< The low face of the first cell.
    bool counts_cells = false;      ///< Its coordinates are 0, 1, 2 or 1, 2, 3, without a unit.
    bool is_staggered = false;  ///< The coordinates may be the field's own, or the cells' centres.
    /// If its coordinates are uneven. The spacing is then their mean.
    std::vector<double> edges{};
};

struct FilePlacement {
    std::string label;
    Coord size;
    std::array<std::optional<AxisPlacement>, 3> axes{};  ///< Nothing for one without coordinates.
};

/// Of the cells from `low` up to `high`, counted from the lowest coordinate, with `pad` more on
/// each side. The coordinates lie `stagger` cells from the centres. Throws if their coordinates are
/// out of order.
std::optional<AxisPlacement> placement_along(const StoredArray& array, InputAxis axis, int low,
                                             int high, int pad, double stagger);

/// What files say of a grid. A member is empty if no file tells it.
struct InputGrid {
    std::optional<Coord> size;
    std::optional<Point> spacing, origin;
    Edges edges{};
};

/// The grid that all the files lie on, in `unit` or, if that is empty, in the first that they name.
/// The `defaults` hold where the files have no coordinates, and where they agree with them up to
/// rounding. Throws if two files disagree, and with `needs_spacing` if a unit cannot be converted.
InputGrid common_grid(std::vector<FilePlacement> files, const std::string& unit, bool needs_spacing,
                      const Geometry& defaults);

/// Notes the names and units of the coordinates of a file that lies on the grid.
void note_coordinates(const FilePlacement& file, const std::string& unit, Notes& notes);

/// A sentence that says how the file lies elsewhere than the grid, or else an empty string.
std::string misplacement(FilePlacement file, const Geometry& grid, const std::string& unit);

}  // namespace halogen::detail
