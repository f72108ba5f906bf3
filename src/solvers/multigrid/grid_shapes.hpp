#pragma once

#include <vector>

#include <halogen/core/geometry/geometry.hpp>

namespace halogen::detail {

/// One axis of one grid of a multigrid hierarchy. The next grid joins some of its cells in pairs.
/// On a uniform axis it joins all or none, and only the last cell may be thinner than the rest.
struct AxisShape {
    int finest = 1, size = 1;
    int doublings = 0;  ///< A uniform axis's cell is 2 to that power of the finest.
    int halved = 0;     ///< 1 if the next grid joins any cells.
    // Only a stretched axis has these, as AxisPlan describes them.
    const double* widths = nullptr;
    const int *parents = nullptr, *children = nullptr;

    /// In the finest grid's mean cells. `i` wraps round.
    HALOGEN_FN float width(int i) const {
        if (widths != nullptr) return static_cast<float>(widths[wrap(i, size)]);
        const Index full = Index{1} << doublings;
        return static_cast<float>(std::min(full, finest - wrap(i, size) * full));
    }
    /// The next grid's cell that holds `i`. For a halo or ghost it is that grid's halo or ghost.
    HALOGEN_FN int parent(int i) const {
        return parents != nullptr ? parents[i + 1] : (i + (i == size ? halved : 0)) >> halved;
    }
    /// The first cell that the next grid's cell `j` holds, or `size` past the last.
    HALOGEN_FN int child(int j) const {
        return children != nullptr ? children[j] : std::min(j << halved, size);
    }
};

using GridShape = Vec<AxisShape>;

HALOGEN_FN Coord first_child(const GridShape& fine, Coord parent) {
    return {fine.x.child(parent.x), fine.y.child(parent.y), fine.z.child(parent.z)};
}

/// An AxisShape that owns its tables.
struct AxisPlan {
    int finest, size, doublings = 0, halved = 0;
    std::vector<double> widths{};
    std::vector<int> parents{};   ///< From the cell -1 to the cell `size`.
    std::vector<int> children{};  ///< It ends with `size`.

    /// For the host.
    AxisShape shape() const;
    /// How many of the next grid's cells begin before the cell `i`.
    int parents_before(int i) const { return i == 0 ? 0 : shape().parent(i - 1) + 1; }

    friend bool operator==(const AxisPlan&, const AxisPlan&) = default;
};

using GridPlan = std::array<AxisPlan, 3>;

/// Down to one cell. Cells are joined only along an axis on which they are coupled about as
/// strongly as on any other, since a smoother damps errors only along those. `b` is typical of each
/// axis.
std::vector<GridPlan> plan_grids(const Geometry& grid, Point b);

}  // namespace halogen::detail
