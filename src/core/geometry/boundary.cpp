#include <algorithm>

#include <halogen/core/geometry/boundary.hpp>

namespace halogen::detail {

// A component's entry comes after its field's.
Boundary Boundaries::of(std::string_view field, int component, int face) const {
    Boundary rule = (*this)[face / 2][face % 2];
    for (const BoundaryEntry& entry : entries)
        if (entry.face == face && entry.field == field &&
            (entry.component < 0 || entry.component == component))
            rule = entry.rule;
    return rule;
}

bool Boundaries::is_plain(int face) const {
    return !(*this)[face / 2][face % 2].is_on_face() &&
           std::ranges::count(entries, face, &BoundaryEntry::face) == 0;
}

bool Boundaries::is_plain() const {
    return std::ranges::all_of(std::array{0, 1, 2, 3, 4, 5},
                               [&](int face) { return is_plain(face); });
}

bool Boundaries::has_model(int face) const {
    return (*this)[face / 2][face % 2].kind == BoundaryKind::model ||
           std::ranges::any_of(entries, [&](const BoundaryEntry& entry) {
               return entry.face == face && entry.rule.kind == BoundaryKind::model;
           });
}

GhostRule ghost_rule(Boundary rule, const Geometry& grid, int face, double stagger, int depth) {
    if (rule.reflects()) return {rule.kind == BoundaryKind::mirror ? 1 : -1, depth};
    if (!rule.is_on_face()) return {.constant = rule.value};
    const int axis = face / 2, side = face % 2;
    // It is -1 for a ghost that lies on the face, and is its own image.
    const int image = depth + static_cast<int>(side == 0 ? -2 * stagger : 2 * stagger);
    if (rule.kind == BoundaryKind::value)
        return image < 0 ? GhostRule{.constant = rule.value} : GhostRule{-1, image, 2 * rule.value};
    const int inward = std::max(image, 0), last = grid.size[axis] - 1;
    const double distance =
        side == 0 ? distance_of_values(grid, axis, -1 - depth, inward, stagger)
                  : distance_of_values(grid, axis, last - inward, last + 1 + depth, stagger);
    return {1, inward, rule.value * distance};
}

bool holds_cells(Boundary rule, int face, double stagger) {
    return rule.kind == BoundaryKind::value && stagger == (face % 2 == 0 ? -0.5 : 0.5);
}

Periodic periodic_axes(const Boundaries& boundaries) {
    Periodic periodic{};
    for (int axis = 0; axis < 3; ++axis)
        periodic[axis] = boundaries[axis][0].kind == BoundaryKind::periodic;
    return periodic;
}

Box inside_of(Box whole, Periodic periodic) {
    for (int axis = 0; axis < 3; ++axis)
        if (periodic[axis]) whole = with_range(whole, axis, -endless, endless);
    return whole;
}

std::pair<Box, Box> split_off(const Box& box, Coord size, int axis, int side, int width) {
    const int cut = std::clamp(side == 0 ? width : size[axis] - width, box.low[axis],
                               std::max(box.low[axis], box.high[axis]));
    const Box low = with_range(box, axis, box.low[axis], cut);
    const Box high = with_range(box, axis, cut, box.high[axis]);
    return side == 0 ? std::pair{low, high} : std::pair{high, low};
}

}  // namespace halogen::detail
