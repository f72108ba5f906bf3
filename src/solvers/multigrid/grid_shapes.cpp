#include <cmath>

#include <halogen/solvers/multigrid/grid_shapes.hpp>

namespace halogen::detail {
namespace {

/// In the finest grid's mean cells: from the centre of the cell `i` to that of the next.
double gap_after(const AxisPlan& axis, int i) {
    return axis.widths.empty() ? std::ldexp(1, axis.doublings)
                               : (axis.widths[i] + axis.widths[i + 1]) / 2;
}

double least_gap(const AxisPlan& axis) {
    double least = gap_after(axis, 0);
    for (int i = 1; i + 1 < std::ssize(axis.widths); ++i)
        least = std::min(least, gap_after(axis, i));
    return least;
}

/// Joins the cells whose gap, in that unit, is not much over the `shortest` along the other axes.
/// Returns the next grid's axis.
AxisPlan join_cells(AxisPlan& fine, double unit, double shortest) {
    // A uniform axis must take all cells or none, and is best halved within the root of 2.
    const double longest = (fine.widths.empty() ? 1.42 : 1.1) * shortest;
    const auto joins = [&](int i) {
        return i + 1 < fine.size && gap_after(fine, i) * unit <= longest;
    };
    if (fine.widths.empty()) {
        fine.halved = joins(0) ? 1 : 0;
        return {fine.finest, (fine.size + fine.halved) >> fine.halved,
                fine.doublings + fine.halved};
    }
    AxisPlan coarse{fine.finest, 0};
    fine.parents = {-1};
    for (int i = 0, count = 0; i < fine.size; i += count) {
        count = joins(i) ? 2 : 1;
        fine.children.push_back(i);
        fine.parents.insert(fine.parents.end(), count, coarse.size++);
        coarse.widths.push_back(fine.widths[i] + (count == 2 ? fine.widths[i + 1] : 0));
    }
    fine.children.push_back(fine.size);
    fine.parents.push_back(coarse.size);
    fine.halved = coarse.size < fine.size ? 1 : 0;
    return coarse;
}

}  // namespace

AxisShape AxisPlan::shape() const {
    const auto start = [](const auto& table) { return table.empty() ? nullptr : table.data(); };
    return {finest, size, doublings, halved, start(widths), start(parents), start(children)};
}

std::vector<GridPlan> plan_grids(const Geometry& grid, Point b) {
    std::vector<GridPlan> plans(1);
    Point unit;  // A better conductor is like a shorter cell.
    const double best = std::max({b.x, b.y, b.z});
    for (int axis = 0; axis < 3; ++axis) {
        AxisPlan& finest = plans[0][axis] = {grid.size[axis], grid.size[axis]};
        for (int i = 0; grid.is_stretched(axis) && i < finest.size; ++i)
            finest.widths.push_back(grid.width(axis, i) / grid.spacing[axis]);
        unit[axis] = grid.spacing[axis] * (b[axis] == best ? 1 : std::sqrt(best / b[axis]));
    }
    while (std::ranges::max(plans.back(), {}, &AxisPlan::size).size > 1) {
        GridPlan& fine = plans.back();
        Point shortest;
        for (int axis = 0; axis < 3; ++axis)
            shortest[axis] = fine[axis].size > 1 ? least_gap(fine[axis]) * unit[axis] : HUGE_VAL;
        GridPlan coarse;
        for (int axis = 0; axis < 3; ++axis)
            coarse[axis] = join_cells(fine[axis], unit[axis],
                                      std::min(shortest[(axis + 1) % 3], shortest[(axis + 2) % 3]));
        plans.push_back(std::move(coarse));
    }
    return plans;
}

}  // namespace halogen::detail
