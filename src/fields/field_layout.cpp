#include <algorithm>

#include <halogen/fields/field_layout.hpp>

namespace halogen::detail {
namespace {

/// A field's region, without end where it meets a face, so that it has the ghosts and halos there.
Box extent_of(const FieldStorage& field, const Box& whole) {
    if (field.region && field.region->empty()) return {};
    Box extent = endless_box;
    for (int axis = 0; axis < 3 && field.region; ++axis) {
        if (field.region->low[axis] > 0) extent.low[axis] = field.region->low[axis];
        if (field.region->high[axis] < whole.high[axis])
            extent.high[axis] = field.region->high[axis];
    }
    return extent;
}

Box stored_cells(const FieldStorage& field, const Partition& partition, const Halo& halo) {
    if (halo.owned().empty()) return {};
    const Coord ghosts = on_axes(partition.dims(), field.ghosts);
    // Round a region there is a margin of zeros, for its cells and its mirrors to read.
    const Box cells = intersect(bounding(halo.with_halo(field.halo), grow(halo.owned(), ghosts)),
                                grow(extent_of(field, partition.member_box()), ghosts));
    return cells.empty() ? Box{} : cells;
}

}  // namespace

std::vector<HaloShape> halo_shapes(std::span<const FieldStorage> fields,
                                   std::span<const HaloPart> parts, const Box& whole) {
    std::vector<HaloShape> shapes;
    shapes.reserve(parts.size());
    for (const HaloPart& part : parts) {
        const FieldStorage& field = fields[part.field];
        shapes.push_back({field.info.stored_type(),
                          part.components > 0 ? part.components : field.info.components, part.reach,
                          extent_of(field, whole)});
    }
    return shapes;
}

std::vector<GridLayout> lay_out_grids(std::span<const FieldStorage> fields,
                                      const Partition& partition, const Halo& halo) {
    std::vector<GridLayout> grids;
    for (int i = 0; i < std::ssize(fields); ++i) {
        const FieldStorage& field = fields[i];
        auto grid = std::ranges::find_if(grids, [&](const GridLayout& other) {
            return fields[other.numbers[0]].region == field.region;
        });
        if (grid == grids.end()) grid = grids.emplace(grids.end());
        grid->numbers.push_back(i);
        grid->fields.push_back({field.info.stored_type(), field.info.components, field.buffers});
        grid->cells = bounding(grid->cells, stored_cells(field, partition, halo));
    }
    return grids;
}

Index bytes_of(std::span<const GridLayout> grids, Space space) {
    Index bytes = 0;
    for (const GridLayout& grid : grids) bytes += Grid::bytes_for(grid.fields, grid.cells, space);
    return bytes;
}

}  // namespace halogen::detail
