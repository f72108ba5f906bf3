#include <cstring>

#include <halogen/fields/faces/face_rules.hpp>

namespace halogen::detail {
namespace {

void convert_by(const GhostRule& ghost, StridedCopy& copy) {
    if (ghost.constant == 0) {
        if (ghost.sign < 0) copy.conversion = Conversion::negate;
        return;
    }
    copy.conversion = ghost.sign > 0 ? Conversion::add : Conversion::subtract_from;
    const auto narrow = static_cast<float>(ghost.constant);
    if (copy.element_size == sizeof(double))
        std::memcpy(copy.value, &ghost.constant, sizeof(double));
    else
        std::memcpy(copy.value, &narrow, sizeof narrow);
}

}  // namespace

void NumberRule::add_ghost_copies(const FieldView& number, const Box& box, int size,
                                  std::vector<StridedCopy>& copies) const {
    const int axis = face / 2, side = face % 2;
    const auto rule_at = [&](int i) { return ghosts[side == 0 ? -1 - i : i - size]; };
    // Layers with one constant go in one copy, which meets each cache line only once.
    for (int first = box.low[axis], end = 0; first < box.high[axis]; first = end) {
        const GhostRule ghost = rule_at(first);
        const auto is_alike = [&](int i) {
            const GhostRule other = rule_at(i);
            return other.sign == ghost.sign && other.constant == ghost.constant &&
                   (ghost.sign == 0 || std::abs(other.inward - ghost.inward) == i - first);
        };
        for (end = first + 1; end < box.high[axis] && is_alike(end);) ++end;
        const Box layers = with_range(box, axis, first, end);
        if (ghost.sign == 0) {
            copies.push_back(
                fill_of(number, layers, Scalar::convert(number.type, ghost.constant).value()));
            continue;
        }
        Coord source = layers.low, backwards{1, 1, 1};
        source[axis] = side == 0 ? ghost.inward : size - 1 - ghost.inward;
        backwards[axis] = -1;
        convert_by(ghost, copies.emplace_back(copy_of(number, layers, number, source, backwards)));
    }
}

StridedCopy NumberRule::holding(const FieldView& number, const Box& cells) const {
    return fill_of(number, cells, Scalar::convert(number.type, rule.value).value());
}

FaceRules face_rules(const Boundaries& boundaries, const Geometry& grid,
                     std::span<const FieldInfo> fields, int radius) {
    FaceRules rules;
    for (int face = 0; face < 2 * grid.dims; ++face) {
        const int axis = face / 2;
        if (periodic_axes(boundaries)[axis]) continue;
        for (int field = 0; field < std::ssize(fields); ++field) {
            const double stagger = fields[field].stagger[axis];
            for (int component = 0; component < fields[field].components; ++component) {
                const Boundary rule = boundaries.of(fields[field].name, component, face);
                NumberRule number{field, component, face, rule, {}, {}};
                for (int depth = 0; depth < radius && rule.kind != BoundaryKind::model; ++depth)
                    number.ghosts.push_back(ghost_rule(rule, grid, face, stagger, depth));
                const int outermost = face % 2 == 0 ? 0 : grid.size[axis] - 1;
                if (holds_cells(rule, face, stagger))
                    number.held = with_range(endless_box, axis, outermost, outermost + 1);
                rules[face].push_back(std::move(number));
            }
        }
    }
    return rules;
}

bool is_held(const Boundaries& boundaries, const FieldInfo& field) {
    for (int face = 0; face < 6 && field.role == FieldRole::cell; ++face)
        for (int component = 0; component < field.components; ++component)
            if (holds_cells(boundaries.of(field.name, component, face), face,
                            field.stagger[face / 2]))
                return true;
    return false;
}

}  // namespace halogen::detail
