#pragma once

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// How many cells something extends beyond a box, on each side.
struct Reach {
    Coord low{}, high{};
    bool corners = false;  ///< Whether it has cells that are beyond two faces at once.

    /// The same on all sides.
    static constexpr Reach all_round(int dims, int width, bool corners = true) {
        return {on_axes(dims, width), on_axes(dims, width), corners && width > 0 && dims > 1};
    }

    /// `side` is 0 for low and 1 for high.
    constexpr int on(int axis, int side) const { return side == 0 ? low[axis] : high[axis]; }
    constexpr bool empty() const { return low == Coord{} && high == Coord{}; }

    friend constexpr bool operator==(const Reach&, const Reach&) = default;
};

constexpr Box grow(const Box& box, const Reach& by) {
    return {box.low - by.low, box.high + by.high};
}

/// The least that covers both.
constexpr Reach covering(Reach a, const Reach& b) {
    for (int axis = 0; axis < 3; ++axis) {
        a.low[axis] = std::max(a.low[axis], b.low[axis]);
        a.high[axis] = std::max(a.high[axis], b.high[axis]);
    }
    a.corners = a.corners || b.corners;
    return a;
}

}  // namespace halogen::detail
