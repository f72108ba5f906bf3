#include <cmath>

#include <halogen/solvers/grid_shapes.hpp>

namespace halogen::detail {

std::vector<GridShape> grid_shapes(Coord size, Point spacing) {
    constexpr double nearly_as_short = 1.42;
    std::vector<GridShape> shapes{{size, size}};
    while (shapes.back().size != Coord{1, 1, 1}) {
        GridShape& fine = shapes.back();
        GridShape coarse = fine;
        double shortest = HUGE_VAL;
        for (int axis = 0; axis < 3; ++axis)
            if (fine.size[axis] > 1) shortest = std::min(shortest, spacing[axis]);
        for (int axis = 0; axis < 3; ++axis) {
            if (fine.size[axis] == 1 || spacing[axis] > nearly_as_short * shortest) continue;
            fine.halved[axis] = 1;
            coarse.size[axis] = ceil_div(fine.size[axis], 2);
            ++coarse.doublings[axis];
            spacing[axis] *= 2;
        }
        shapes.push_back(coarse);
    }
    return shapes;
}

}  // namespace halogen::detail
