#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/text.hpp>

namespace halogen::detail {

Geometry make_geometry(int dims, Coord size, Point spacing, Point origin) {
    if (spacing.y == 0 && spacing.z == 0) spacing.y = spacing.z = spacing.x;
    Geometry geometry{.dims = dims};
    double cells = 1;
    for (int axis = 0; axis < 3; ++axis) {
        const char name = "xyz"[axis];
        if (axis >= dims) {
            if (size[axis] == 0 || size[axis] == 1) continue;
            throw InputError(fmt::format("the model is {}-D, but the size has {} cells in {}", dims,
                                         size[axis], name));
        }
        if (size[axis] < 1 || size[axis] > max_axis)
            throw InputError(fmt::format("the size in {} is {}, but must be from 1 to {} cells",
                                         name, size[axis], max_axis));
        if (!(spacing[axis] > 0) || !std::isfinite(spacing[axis]))
            throw InputError(fmt::format("the spacing in {} is {}, but must be a positive number",
                                         name, spacing[axis]));
        if (!std::isfinite(origin[axis]))
            throw InputError(fmt::format("the origin in {} is {}", name, origin[axis]));
        geometry.size[axis] = size[axis];
        geometry.spacing[axis] = spacing[axis];
        geometry.origin[axis] = origin[axis];
        cells *= size[axis];
    }
    if (cells > static_cast<double>(max_cells))
        throw InputError(fmt::format("a grid of {} does not fit: the limit is 2^48 cells",
                                     size_text(size, dims)));
    return geometry;
}

Box checked_box(const Geometry& geometry, Box box) {
    const int dims = geometry.dims;
    for (int axis = dims; axis < 3; ++axis) box = with_range(box, axis, 0, 1);
    const Coord size = box.size();
    if (intersect(box, geometry.box()) != box || size.x < 0 || size.y < 0 || size.z < 0)
        throw InputError(fmt::format("the box from {} to {} is not inside the grid of {}",
                                     position_text(box.low, dims), position_text(box.high, dims),
                                     size_text(geometry.size, dims)));
    return box;
}

}  // namespace halogen::detail
