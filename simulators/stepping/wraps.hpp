#pragma once

#include <halogen/simulators/model/bound_model.hpp>

namespace halogen::detail {

/// For a rank that has all of some periodic axes. It copies their halos after each stage, where
/// that costs less than computing them again.
class Wraps {
public:
    /// Those of the axes that it can take: none if the model has layers.
    static Periodic possible(const BoundModel& bound, Periodic axes);

    Wraps(const BoundModel& bound, const Grid& grid, Periodic axes);

    bool has(int axis) const { return axes_[axis]; }
    /// `box` without its halos along those axes.
    Box without_halos(Box box) const;
    /// Visits the cells of a box that runs on past the ends of those axes, for at most one period,
    /// as boxes inside the grid.
    template <class Visit>
    void for_each_piece(Box box, Visit visit, int first_axis = 0) const {
        if (box.empty()) return;
        for (int axis = first_axis; axis < 3; ++axis) {
            if (!axes_[axis] || (box.low[axis] >= 0 && box.high[axis] <= size_[axis])) continue;
            const int low = wrap(box.low[axis], size_[axis]), high = low + box.size()[axis];
            for_each_piece(with_range(box, axis, 0, high - size_[axis]), visit, axis + 1);
            box = with_range(box, axis, low, std::min(high, size_[axis]));
        }
        visit(box);
    }
    /// Copies what a pass has just written in a box without halos to its images in the halos.
    void fill(const Pass& pass, const Box& box, const Stream& stream) const;

private:
    /// Cells beyond one end of an axis that some stage reads of some components.
    struct End {
        int field, first_component, components;
        int low, high;
    };

    void list_ends(const BoundModel& bound, int axis);

    const Grid& grid_;
    Coord size_;
    int radius_;
    Periodic axes_;
    std::array<std::vector<End>, 3> ends_;
};

}  // namespace halogen::detail
