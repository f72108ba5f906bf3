#pragma once

#include <array>
#include <span>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen {

/// Where the cells of an axis begin and end: one more rising number than it has cells. An axis
/// without any is uniform.
struct Edges {
    std::vector<double> x{}, y{}, z{};

    std::vector<double>& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    const std::vector<double>& operator[](int axis) const {
        return axis == 0 ? x : axis == 1 ? y : z;
    }
    friend bool operator==(const Edges&, const Edges&) = default;
};

namespace detail {

/// A stretched axis has centres and widths for so many cells beyond each end.
inline constexpr int axis_margin = 256;

/// Keeps a position within so many cells of an axis. On the host none is further, and a test would
/// keep loops from being vectorised.
HALOGEN_FN constexpr int within_margin(int position, [[maybe_unused]] int size,
                                       [[maybe_unused]] int margin) {
#ifdef __CUDA_ARCH__
    return position < -margin ? -margin : position < size + margin ? position : size + margin - 1;
#else
    return position;
#endif
}

}  // namespace detail

/// The whole grid, in cells and in physical units.
struct Geometry {
    int dims = 0;
    Coord size{1, 1, 1};
    Point spacing{1, 1, 1};  ///< Along a stretched axis, the mean.
    Point origin{};          ///< The low corner of the first cell.
    /// For each stretched axis: its centres, widths and edges, each with margins. Equal axes share
    /// one table, which is never freed, so that this stays plain data for kernels.
    Vec<const double*> tables{};

    friend bool operator==(const Geometry&, const Geometry&) = default;

    HALOGEN_FN constexpr Box box() const { return {{}, size}; }
    HALOGEN_FN constexpr bool is_stretched(int axis) const { return tables[axis] != nullptr; }
    constexpr bool is_stretched() const { return tables != Vec<const double*>{}; }

    /// The physical place of a cell's centre; 0 on an axis that the grid lacks.
    HALOGEN_FN constexpr Point centre(Coord p) const {
        return {centre(0, p.x), dims > 1 ? centre(1, p.y) : 0, dims > 2 ? centre(2, p.z) : 0};
    }
    HALOGEN_FN constexpr Point widths(Coord p) const {
        return {width(0, p.x), width(1, p.y), width(2, p.z)};
    }

    // The same for the i-th cell along an axis. `edge` is its low one.
    HALOGEN_FN constexpr double centre(int axis, int i) const {
        return is_stretched(axis) ? entry(axis, 0, i) : origin[axis] + (i + 0.5) * spacing[axis];
    }
    HALOGEN_FN constexpr double width(int axis, int i) const {
        return is_stretched(axis) ? entry(axis, 1, i) : spacing[axis];
    }
    HALOGEN_FN constexpr double edge(int axis, int i) const {
        return is_stretched(axis) ? entry(axis, 2, i) : origin[axis] + i * spacing[axis];
    }

private:
    HALOGEN_FN constexpr double entry(int axis, Index column, int i) const {
        constexpr int margin = detail::axis_margin;
        return tables[axis][column * (size[axis] + 2 * margin) + margin +
                            detail::within_margin(i, size[axis], margin)];
    }
};

namespace detail {

/// Positions are ints with room for halos, and a random counter has 48 bits for the cell.
inline constexpr int max_axis = 2'000'000'000;
inline constexpr Index max_cells = Index{1} << 48;
inline constexpr int max_stretched_axis = 1'000'000;

using Periodic = std::array<bool, 3>;

/// Checks what a user gave, and throws InputError. A spacing with only x set holds for all axes.
/// An axis that has edges takes its spacing and origin from them, and its size too if that is 0.
Geometry make_geometry(int dims, Coord size, Point spacing, Point origin, const Edges& edges = {});

/// Beyond a face, the cells of a stretched axis mirror those inside. This gives the same grid where
/// instead they repeat those at the other end, along the periodic axes.
Geometry with_periods(Geometry geometry, Periodic periodic);

Edges edges_of(const Geometry& geometry);
/// All of a stretched axis's table.
std::span<const double> table_of(const Geometry& geometry, int axis);

/// The cell along an axis that holds a place, or else the nearest.
HALOGEN_FN int cell_at(const Geometry& grid, int axis, double place) {
    const int last = grid.size[axis] - 1;
    if (!grid.is_stretched(axis)) {
        const double cells = (place - grid.origin[axis]) / grid.spacing[axis];
        return cells >= last ? last : cells > 0 ? static_cast<int>(cells) : 0;
    }
    int low = 0;
    for (int high = last; low < high;) {
        const int middle = (low + high + 1) / 2;
        if (grid.edge(axis, middle) <= place)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/// Where the i-th value along an axis lies, for a field with that offset from the centres.
HALOGEN_FN double place_of_value(const Geometry& grid, int axis, int i, double stagger) {
    return grid.centre(axis, i) + stagger * grid.width(axis, i);
}

/// How far such a field's values `low` and `high` lie apart.
double distance_of_values(const Geometry& grid, int axis, int low, int high, double stagger);

/// A user's box, with the axes that the grid lacks filled in. Throws InputError unless inside.
Box checked_box(const Geometry& geometry, Box box);

}  // namespace detail
}  // namespace halogen
