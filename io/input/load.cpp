#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/format/checksum.hpp>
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

namespace {

std::unique_ptr<GridInput> open_for(RunView run, int field, const std::string& source,
                                    const LoadOptions& options) {
    const Geometry& grid = run.record.geometry;
    std::unique_ptr<GridInput> input;
    run.fields.communicator().agree([&] {
        input = std::make_unique<GridInput>(source, run.fields.schema().fields[field], grid.dims,
                                            grid, options);
    });
    return input;
}

/// Hands the cells that this rank has of the chosen members to `take` in the field's type, and
/// returns the checksum of one member's cells.
std::uint64_t read_cells(RunView run, int field, const GridInput& input,
                         const std::function<void(const Box&, const void*)>& take) {
    FieldSet& set = run.fields;
    const FieldInfo& info = set.schema().fields[field];
    const Geometry& grid = run.record.geometry;
    std::uint64_t checksum = 0;
    set.communicator().agree([&] {
        const std::shared_ptr<Pool> pool = set.staging();
        const Stack& stack = set.stack();
        const MemberRange own = stack.members_in(set.owned()).shared_with(run.chosen);
        const Box cells = own.count() > 0 ? stack.part_of(set.owned(), own.first) : Box{};
        input.read(cells, std::nullopt, [&](const Box& box, const InputValues& values) {
            const Pool::Block block = pool->acquire(box.count() * info.cell_bytes());
            narrow_into(block.data(), values, info, box, grid.dims, input.label());
            if (own.first == run.chosen.first)
                checksum += checksum_box(info, grid.size, box, block.data());
            for (int member = own.first; member < own.end; ++member)
                take(stack.place(box, member), block.data());
        });
    });
    return set.communicator().reduce(checksum, MPI_SUM);
}

void fill_field(RunView run, std::string_view name, const std::string& source,
                const LoadOptions& options, bool must_lie_on_grid) {
    const int field = loadable_field(run.fields.schema(), name);
    const std::unique_ptr<GridInput> input = open_for(run, field, source, options);
    run.fields.communicator().agree([&] {
        const std::string problem =
            misplacement(input->placement(), run.record.geometry, options.length_unit);
        if (problem.empty())
            note_coordinates(input->placement(), options.length_unit, run.history.notes);
        else if (must_lie_on_grid)
            throw InputError(
                problem +
                ": give the simulator the file's spacing and origin or its edges, or load with "
                "length_unit to convert them, or with ignore_coordinates");
    });
    run.history.inputs.insert(input->path());

    run.fields.begin_write(field);
    const std::uint64_t checksum =
        read_cells(run, field, *input,
                   [&](const Box& box, const void* cells) { run.fields.write(field, box, cells); });
    // A restart compares the last load, or a program's --init, which comes before its own loads.
    Notes& notes = run.history.notes;
    std::string note = fmt::format("loaded_{}", name);
    if (run.chosen != run.record.stack().all()) note += fmt::format("[{}]", run.chosen.first);
    if (run.record.step == 0 && !(notes.contains("init") && notes.contains(note)))
        notes[note] = fmt::format("{:016x} {}", checksum, source);
}

}  // namespace

void load_field(RunView run, std::string_view field, const std::string& source,
                const LoadOptions& options) {
    fill_field(run, field, source, options, false);
}

std::uint64_t input_checksum(RunView run, std::string_view field, const std::string& source,
                             const LoadOptions& options) {
    const int index = loadable_field(run.fields.schema(), field);
    return read_cells(run, index, *open_for(run, index, source, options),
                      [](const Box& /*box*/, const void* /*cells*/) {});
}

}  // namespace detail

void load(detail::RunView simulator, std::string_view field, const std::string& source,
          const LoadOptions& options) {
    detail::fill_field(simulator, field, source, options, true);
}

}  // namespace halogen
