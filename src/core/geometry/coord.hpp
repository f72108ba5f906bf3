#pragma once

#include <algorithm>
#include <cstdint>

#include <halogen/core/macros.hpp>

namespace halogen {

/// Counts of cells and steps, and offsets in memory.
using Index = std::int64_t;

template <class T>
struct Vec {
    T x{}, y{}, z{};

    HALOGEN_FN constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    HALOGEN_FN constexpr T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

    HALOGEN_FN friend constexpr bool operator==(Vec a, Vec b) {
        return a.x == b.x && a.y == b.y && a.z == b.z;
    }
    HALOGEN_FN friend constexpr Vec operator+(Vec a, Vec b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    HALOGEN_FN friend constexpr Vec operator-(Vec a, Vec b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
};

/// A cell's position, or a size in cells. An axis that the grid lacks has position 0 and size 1.
using Coord = Vec<int>;

/// A place or a spacing in physical units.
using Point = Vec<double>;

/// The cells from `low` up to, and not including, `high`.
struct Box {
    Coord low{}, high{};

    HALOGEN_FN constexpr Coord size() const { return high - low; }
    HALOGEN_FN constexpr bool empty() const {
        return high.x <= low.x || high.y <= low.y || high.z <= low.z;
    }
    HALOGEN_FN constexpr Index count() const {
        return empty() ? 0 : Index{size().x} * size().y * size().z;
    }
    HALOGEN_FN constexpr bool contains(Coord p) const {
        return p.x >= low.x && p.x < high.x && p.y >= low.y && p.y < high.y && p.z >= low.z &&
               p.z < high.z;
    }
    friend constexpr bool operator==(const Box&, const Box&) = default;
};

namespace detail {

template <class T>
HALOGEN_FN constexpr T ceil_div(T a, T b) {
    return (a + b - 1) / b;
}

/// The remainder that is never negative.
HALOGEN_FN constexpr int wrap(int i, int n) {
    if (static_cast<unsigned>(i) < static_cast<unsigned>(n)) return i;
    const int rest = i % n;
    return rest < 0 ? rest + n : rest;
}

/// Round to a multiple of n, negative numbers too.
HALOGEN_FN constexpr int round_down(int i, int n) { return i - wrap(i, n); }
HALOGEN_FN constexpr int round_up(int i, int n) { return round_down(i + n - 1, n); }

constexpr Box intersect(Box a, const Box& b) {
    for (int axis = 0; axis < 3; ++axis) {
        a.low[axis] = std::max(a.low[axis], b.low[axis]);
        a.high[axis] = std::min(a.high[axis], b.high[axis]);
    }
    return a;
}

/// The smallest box that holds both.
constexpr Box bounding(Box a, const Box& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    for (int axis = 0; axis < 3; ++axis) {
        a.low[axis] = std::min(a.low[axis], b.low[axis]);
        a.high[axis] = std::max(a.high[axis], b.high[axis]);
    }
    return a;
}

constexpr Box grow(const Box& box, Coord by) { return {box.low - by, box.high + by}; }
constexpr Box shift(const Box& box, Coord by) { return {box.low + by, box.high + by}; }
constexpr Box cell_box(Coord p) { return {p, p + Coord{1, 1, 1}}; }

/// `box` with its range on one axis replaced.
constexpr Box with_range(Box box, int axis, int low, int high) {
    box.low[axis] = low;
    box.high[axis] = high;
    return box;
}

/// `width` on the first `dims` axes, 0 on the rest.
HALOGEN_FN constexpr Coord on_axes(int dims, int width) {
    return {width, dims > 1 ? width : 0, dims > 2 ? width : 0};
}

/// The place of `p` among the cells of `box`, x fastest.
HALOGEN_FN constexpr Index index_in(const Box& box, Coord p) {
    const Coord offset = p - box.low;
    return (Index{offset.z} * box.size().y + offset.y) * box.size().x + offset.x;
}

/// The inverse of index_in.
HALOGEN_FN constexpr Coord position_in(const Box& box, Index i) {
    const Coord size = box.size();
    return box.low + Coord{static_cast<int>(i % size.x), static_cast<int>(i / size.x % size.y),
                           static_cast<int>(i / size.x / size.y)};
}

/// Visits the cells of `box`, x fastest.
template <class Visit>
void for_each_cell(const Box& box, Visit&& visit) {
    for (int z = box.low.z; z < box.high.z; ++z)
        for (int y = box.low.y; y < box.high.y; ++y)
            for (int x = box.low.x; x < box.high.x; ++x) visit(Coord{x, y, z});
}

/// Cuts `box` into boxes of at most `cells` cells that follow each other in x-fastest order.
template <class Visit>
void for_each_slab(const Box& box, Index cells, Visit&& visit) {
    if (box.empty()) return;
    Coord step{1, 1, 1};
    for (int axis = 0; axis < 3; ++axis) {
        step[axis] = static_cast<int>(std::clamp<Index>(cells, 1, box.size()[axis]));
        cells /= box.size()[axis];
    }
    for (int z = box.low.z; z < box.high.z; z += step.z)
        for (int y = box.low.y; y < box.high.y; y += step.y)
            for (int x = box.low.x; x < box.high.x; x += step.x)
                visit(intersect({{x, y, z}, Coord{x, y, z} + step}, box));
}

}  // namespace detail
}  // namespace halogen
