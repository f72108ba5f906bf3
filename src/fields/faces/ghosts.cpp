#include <halogen/fields/faces/ghosts.hpp>

namespace halogen::detail {
namespace {

struct Image {
    int cell;
    bool is_negated;
};

/// Reflects `i` at the faces that do so, until it is inside or beyond one that does not.
Image reflected(int i, int size, const std::array<Boundary, 2>& faces) {
    bool is_negated = false;
    while ((i < 0 && faces[0].reflects()) || (i >= size && faces[1].reflects())) {
        if (faces[i < 0 ? 0 : 1].kind == BoundaryKind::antimirror) is_negated = !is_negated;
        i = i < 0 ? -1 - i : size - 1 - (i - size);
    }
    return {i, is_negated};
}

}  // namespace

Box beyond(const Box& inside, const Box& box, int axis, int side) {
    return side == 0
               ? with_range(box, axis, box.low[axis], std::min(box.high[axis], inside.low[axis]))
               : with_range(box, axis, std::max(box.low[axis], inside.high[axis]), box.high[axis]);
}

void mirror_ghosts(std::span<const FieldView> fields, const Box& cells, const Box& inside, int axis,
                   const std::array<Boundary, 2>& faces, Space space, const Stream& stream) {
    thread_local std::vector<StridedCopy> copies;
    copies.clear();
    for (const int side : {0, 1}) {
        const Box ghosts = beyond(inside, cells, axis, side);
        if (!faces[side].reflects() || ghosts.empty()) continue;
        // Slices that reflect only once go in one copy, which meets each cache line only once.
        const int size = inside.high[axis];
        const bool once = -ghosts.low[axis] <= size && ghosts.high[axis] - size <= size;
        const int slices = once ? ghosts.size()[axis] : 1;
        for (int i = ghosts.low[axis]; i < ghosts.high[axis]; i += slices) {
            Coord source = ghosts.low, backwards{1, 1, 1};
            const Image image = reflected(i, size, faces);
            source[axis] = image.cell;
            backwards[axis] = -1;
            for (const FieldView& field : fields) {
                copies.push_back(copy_of(field, with_range(ghosts, axis, i, i + slices), field,
                                         source, backwards));
                if (image.is_negated) copies.back().conversion = Conversion::negate;
            }
        }
    }
    if (axis == 0 && copies.size() == 2 * fields.size()) join_opposite_faces(copies);
    if (!copies.empty()) copy_batch(copies, space, stream);
}

void fill_ghosts(std::span<const FieldView> fields, const Box& cells, const Box& inside,
                 const Boundaries& boundaries, Space space, const Stream& stream) {
    for (int axis = 0; axis < 3; ++axis) {
        // The fixed ones first: on a very short axis, a mirror shows the ghosts of the other face.
        std::vector<StridedCopy> fills;
        for (const int side : {0, 1}) {
            const Boundary& rule = boundaries[axis][side];
            const Box ghosts = beyond(inside, cells, axis, side);
            if (rule.kind != BoundaryKind::fixed || ghosts.empty()) continue;
            for (const FieldView& field : fields)
                fills.push_back(
                    fill_of(field, ghosts, Scalar::convert(field.type, rule.value).value()));
        }
        copy_batch(fills, space, stream);
        mirror_ghosts(fields, cells, inside, axis, boundaries[axis], space, stream);
    }
}

}  // namespace halogen::detail
