#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/input/grid_input.hpp>

namespace halogen {
namespace detail {
namespace {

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

}  // namespace

int loadable_field(const Schema& schema, std::string_view name) {
    const int field = schema.find(name);
    if (schema.fields[field].role == FieldRole::output)
        throw InputError(
            fmt::format("{} is computed by {}, and cannot be loaded", name, schema.model));
    return field;
}

void narrow_into(void* out, const InputValues& values, const FieldInfo& field, const Box& box,
                 int dims, const std::string& label) {
    std::visit(
        [&](const auto& all) {
            const Index i = narrow(all, field, out);
            if (i == std::ssize(all)) return;
            throw InputError(fmt::format(
                "{} has the value {} at cell {}{}, which the {} field {} cannot hold", label,
                all[i], position_text(position_in(box, i / field.components), dims),
                field.is_array ? fmt::format(", component {}", i % field.components) : "",
                type_name(field.stored_type()), field.name));
        },
        values);
}

std::optional<Coord> input_size(const Communicator& communicator, const Schema& schema,
                                std::string_view field, const std::string& source,
                                const LoadOptions& options) {
    const FieldInfo& info = schema.fields[loadable_field(schema, field)];
    Coord size;
    communicator.agree([&] {
        if (communicator.rank() == 0)
            size = GridInput(source, info, schema.dims, std::nullopt, options)
                       .size()
                       .value_or(Coord{});
    });
    size = communicator.broadcast(size);
    return size == Coord{} ? std::nullopt : std::optional(size);
}

void load_field(RunView run, std::string_view field, const std::string& source,
                const LoadOptions& options, const Warn& warn) {
    FieldSet& set = run.fields;
    const int index = loadable_field(set.schema(), field);
    const FieldInfo& info = set.schema().fields[index];
    const Geometry& grid = run.record.geometry;

    std::unique_ptr<GridInput> input;
    set.communicator().agree(
        [&] { input = std::make_unique<GridInput>(source, info, grid.dims, grid, options); });
    for (const std::string& warning : input->warnings()) warn("warning: " + warning);

    set.begin_write(index);
    set.communicator().agree([&] {
        const std::shared_ptr<Pool> pool = set.staging();
        input->read(set.owned(), std::nullopt, [&](const Box& box, const InputValues& values) {
            const Pool::Block block = pool->acquire(box.count() * info.cell_bytes());
            narrow_into(block.data(), values, info, box, grid.dims, input->label());
            set.write(index, box, block.data());
        });
    });
}

}  // namespace detail

void load(detail::RunView simulator, std::string_view field, const std::string& source,
          const LoadOptions& options) {
    detail::load_field(simulator, field, source, options, [&](const std::string& warning) {
        if (simulator.fields.communicator().rank() == 0)
            fmt::print(stderr, "halogen: {}\n", warning);
    });
}

}  // namespace halogen
