#pragma once

#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// One grid of a multigrid hierarchy. Its cells are blocks of the finest grid's, and the last along
/// an axis may be thinner than the rest.
struct GridShape {
    Coord finest, size;
    Coord doublings{};  ///< Along each axis, a cell is 2 to that power of the finest.
    Coord halved{};     ///< 1 for each axis along which the next grid joins cells in pairs.

    /// In the finest cells. `i` wraps round.
    HALOGEN_FN float width(int axis, int i) const {
        const Index full = Index{1} << doublings[axis];
        return static_cast<float>(std::min(full, finest[axis] - wrap(i, size[axis]) * full));
    }
};

/// Down to one cell. Only the axes along which cells are shortest are halved, as a smoother damps
/// errors only along those.
std::vector<GridShape> grid_shapes(Coord size, Point spacing);

}  // namespace halogen::detail
