#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/image/plane.hpp>

namespace halogen::detail {

Slice Slice::parse(const std::string& text, int dims) {
    if (dims < 3)
        throw InputError(fmt::format("a slice needs a 3-D grid, and this one is {}-D", dims));
    const auto named = std::string_view("xyzXYZ").find(text[0]);
    const auto at =
        text.find('=') == 1 ? Scalar::parse(ScalarType::i32, text.substr(2)) : std::nullopt;
    if (named == std::string_view::npos || !at)
        throw InputError(fmt::format("the slice '{}' is not x=CELL, y=CELL or z=CELL", text));
    return {static_cast<int>(named % 3), static_cast<int>(at->value())};
}

Plane::Plane(Coord size, std::optional<Slice> slice, int max_width, int max_height) {
    // A grid that is one cell thick, such as a stored slice, is seen from its flat side.
    const int flat = size.z == 1 ? 2 : size.y == 1 ? 1 : size.x == 1 ? 0 : 2;
    const int normal = slice ? slice->axis : flat;
    first[normal] = slice ? slice->cell : size[normal] / 2;
    if (!Box{{}, size}.contains(first))
        throw InputError(fmt::format("the slice {}={} is outside the {} grid", "xyz"[normal],
                                     first[normal], size_text(size, 3)));
    across = normal == 0 ? 1 : 0;
    up = normal == 2 ? 1 : 2;
    stride = std::max(ceil_div(size[across], max_width), ceil_div(size[up], max_height));
    for (int axis = 0; axis < 3; ++axis)
        samples[axis] = axis == normal ? 1 : (size[axis] - 1) / stride + 1;
}

Box Plane::samples_in(const Box& cells) const {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
        box.low[axis] = round_up(cells.low[axis] - first[axis], stride) / stride;
        box.high[axis] = round_up(cells.high[axis] - first[axis], stride) / stride;
    }
    return intersect(box, {{}, samples});
}

Raster raster_of(std::vector<double> samples, const Plane& plane, const Geometry& grid,
                 int max_width, int max_height) {
    if (!grid.is_stretched()) return {std::move(samples), plane.width()};
    const auto length = [&](int axis) { return grid.spacing[axis] * grid.size[axis]; };
    const bool is_line = grid.dims == 1;
    double pixel = HUGE_VAL;
    for (const int axis : {plane.across, is_line ? plane.across : plane.up})
        for (int i = 0; i < grid.size[axis]; ++i) pixel = std::min(pixel, grid.width(axis, i));
    pixel = std::max(
        {pixel, length(plane.across) / max_width, is_line ? 0 : length(plane.up) / max_height});

    const auto samples_along = [&](int axis) {
        std::vector<int> found(axis < grid.dims ? std::max(std::lround(length(axis) / pixel), 1L)
                                                : 1);
        for (int i = 0; i < std::ssize(found); ++i)
            found[i] = cell_at(grid, axis,
                               grid.origin[axis] +
                                   (i + 0.5) * length(axis) / static_cast<double>(found.size())) /
                       plane.stride;
        return found;
    };
    const std::vector<int> columns = samples_along(plane.across);
    Raster raster{{}, static_cast<int>(columns.size())};
    for (const Index row : samples_along(plane.up))
        for (const int column : columns)
            raster.values.push_back(samples[row * plane.width() + column]);
    return raster;
}

void check_component(const FieldInfo& field, std::optional<int> component) {
    if (component && (*component < 0 || *component >= field.components))
        throw InputError(fmt::format("{} has no component {}: it has {}, counted from 0",
                                     field.name, *component, field.components));
}

std::vector<double> read_samples(const Plane& plane, const Box& samples, const FieldInfo& field,
                                 std::optional<int> component, Pool& staging,
                                 const CellReader& read) {
    constexpr Index slab_bytes = 8 << 20;
    if (field.components == 1) component = 0;
    const int stride = plane.stride;
    const auto cell = [&](Coord s) {
        return plane.first + Coord{s.x * stride, s.y * stride, s.z * stride};
    };
    std::vector<double> values;
    values.reserve(samples.count());
    for_each_slab(samples, slab_bytes / field.cell_bytes(), [&](const Box& slab) {
        constexpr Coord one{1, 1, 1};
        const Pool::Block bytes = staging.acquire(slab.count() * field.cell_bytes());
        read({cell(slab.low), cell(slab.high - one) + one}, {stride, stride, stride}, bytes.data());
        with_scalar_type(field.type, [&]<class T>(T) {
            using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
            const auto* in = static_cast<const Stored*>(bytes.data());
            for (Index i = 0; i < slab.count(); ++i, in += field.components) {
                double value = component ? static_cast<double>(in[*component]) : 0;
                for (int c = 0; !component && c < field.components; ++c)
                    value = std::hypot(value, static_cast<double>(in[c]));
                values.push_back(value);
            }
        });
    });
    return values;
}

}  // namespace halogen::detail
