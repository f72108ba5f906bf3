#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/input/input_array.hpp>
#include <halogen/io/input/load.hpp>

namespace halogen {
namespace detail {
namespace {

constexpr Index slab_values = Index{1} << 21;

int loadable_field(const Schema& schema, std::string_view name) {
    const int field = schema.find(name);
    if (schema.fields[field].role == FieldRole::output)
        throw InputError(
            fmt::format("{} is computed by {}, and cannot be loaded", name, schema.model));
    return field;
}

/// Whole grains, as many as make at most `cells` cells; or a part of one that is larger than that.
Coord slab_size(Coord grain, Coord grid, Index cells) {
    Coord slab = intersect({{}, grain}, {{}, grid}).size();
    const auto count = [&] { return Box{{}, slab}.count(); };
    while (count() > cells) {
        const int longest = slab.z >= std::max(slab.x, slab.y) ? 2 : slab.y >= slab.x ? 1 : 0;
        slab[longest] = ceil_div(slab[longest], 2);
    }
    for (int axis = 0; axis < 3; ++axis)
        slab[axis] = static_cast<int>(std::min<Index>(slab[axis] * (cells / count()), grid[axis]));
    return slab;
}

/// Floating-point fields round; integer fields take only their own values.
template <class To, class From>
bool holds(From value) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_same_v<To, Half>)
        return std::isfinite(float{Half(static_cast<float>(value))}) || !std::isfinite(value);
    else if constexpr (std::is_floating_point_v<To>)
        return std::isfinite(static_cast<To>(value)) || !std::isfinite(value);
    else if constexpr (std::is_same_v<To, bool>)
        return value == 0 || value == 1;
    else if constexpr (std::is_integral_v<From>)
        return std::in_range<To>(value);
    else
        return value >= static_cast<double>(Limits::min()) &&
               value < std::ldexp(1.0, Limits::digits) && value == std::trunc(value);
}

/// Returns the number of values before the first that does not fit.
template <class From>
Index narrow(const std::vector<From>& values, const FieldInfo& field, void* out) {
    return with_scalar_type(field.type, [&]<class To>(To) {
        Index i = 0;
        for (; i < std::ssize(values) &&
               (field.is_half ? holds<Half>(values[i]) : holds<To>(values[i]));
             ++i)
            static_cast<To*>(out)[i] = static_cast<To>(values[i]);
        return i;
    });
}

void load_box(FieldSet& set, int field, InputArray& input, const Box& box) {
    const FieldInfo& info = set.schema().fields[field];
    const std::shared_ptr<Pool> pool = set.staging();
    const Pool::Block block = pool->acquire(box.count() * info.cell_bytes());
    std::visit(
        [&](const auto& values) {
            const Index i = narrow(values, info, block.data());
            if (i == std::ssize(values)) return;
            throw InputError(
                fmt::format("{} has the value {} at cell {}{}, which the {} field {} cannot hold",
                            input.label(), values[i],
                            position_text(position_in(box, i / info.components), set.schema().dims),
                            info.is_array ? fmt::format(", component {}", i % info.components) : "",
                            type_name(info.stored_type()), info.name));
        },
        input.read(box));
    set.write(field, box, block.data());
}

}  // namespace

Coord input_size(const Communicator& communicator, const Schema& schema, std::string_view field,
                 const std::string& source) {
    const FieldInfo& info = schema.fields[loadable_field(schema, field)];
    Coord size;
    communicator.agree([&] {
        if (communicator.rank() == 0) size = open_input(source, info, schema.dims)->size();
    });
    return communicator.broadcast(size);
}

}  // namespace detail

void load(detail::RunView simulator, std::string_view field, const std::string& source) {
    using namespace detail;
    FieldSet& set = simulator.fields;
    const int index = loadable_field(set.schema(), field);
    const FieldInfo& info = set.schema().fields[index];
    const Geometry& grid = simulator.record.geometry;

    std::unique_ptr<InputArray> input;
    set.communicator().agree([&] {
        input = open_input(source, info, grid.dims);
        if (input->size() == grid.size) return;
        throw InputError(fmt::format("{} has shape {}, but {} on a {} grid needs {}",
                                     input->label(), shape_text(input->shape()), field,
                                     size_text(grid.size, grid.dims),
                                     shape_text(field_shape(info, grid.size, grid.dims))));
    });

    set.begin_write(index);
    set.communicator().agree([&] {
        const Box owned = set.owned();
        const Coord slab = slab_size(input->grain(), grid.size, slab_values / info.components);
        // Slabs lie on a lattice, as a file's chunks do, and y falls, as a picture's rows do.
        for (int z = round_down(owned.low.z, slab.z); z < owned.high.z; z += slab.z)
            for (int y = round_down(owned.high.y - 1, slab.y); y + slab.y > owned.low.y;
                 y -= slab.y)
                for (int x = round_down(owned.low.x, slab.x); x < owned.high.x; x += slab.x)
                    load_box(set, index, *input, intersect(shift({{}, slab}, {x, y, z}), owned));
    });
}

}  // namespace halogen
