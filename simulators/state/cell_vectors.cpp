#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/model/records.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/state/cell_vectors.hpp>

namespace halogen::detail {

void gather_cells(FieldSet& fields, std::size_t cell_size, const Box& box, void* cells) {
    for (const int field : fields.schema().fields_with(FieldRole::cell))
        put_values(fields.schema().fields[field], cells, cell_size, fields.gather(field, box));
}

void scatter_cells(FieldSet& fields, std::size_t cell_size, const Box& box, const void* cells) {
    for (const int field : fields.schema().fields_with(FieldRole::cell))
        fields.scatter(
            field, box,
            values_in(fields.schema().fields[field], cells, cell_size, box.count()).data());
}

Box box_for_values(const Geometry& grid, const Box& box, int per_cell, std::size_t given) {
    const Box checked = checked_box(grid, box);
    if (const auto needed = static_cast<std::size_t>(checked.count() * per_cell); needed != given)
        throw InputError(fmt::format("a box of {} takes {} values, but {} were given",
                                     size_text(checked.size(), grid.dims), needed, given));
    return checked;
}

}  // namespace halogen::detail
