#include <cstring>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/state/cell_vectors.hpp>

namespace halogen::detail {

void gather_cells(FieldSet& fields, std::size_t cell_size, const Box& box, void* cells) {
    const std::size_t count = box.count();
    for (const int field : fields.schema().fields_with(FieldRole::cell)) {
        const FieldInfo& info = fields.schema().fields[field];
        const std::vector<std::byte> values = fields.gather(field, box);
        for (std::size_t i = 0; i < count; ++i)
            std::memcpy(static_cast<std::byte*>(cells) + i * cell_size + info.member_offset,
                        &values[i * info.cell_bytes()], info.cell_bytes());
    }
}

void scatter_cells(FieldSet& fields, std::size_t cell_size, const Box& box, const void* cells) {
    const std::size_t count = box.count();
    for (const int field : fields.schema().fields_with(FieldRole::cell)) {
        const FieldInfo& info = fields.schema().fields[field];
        std::vector<std::byte> values(count * info.cell_bytes());
        for (std::size_t i = 0; i < count; ++i)
            std::memcpy(&values[i * info.cell_bytes()],
                        static_cast<const std::byte*>(cells) + i * cell_size + info.member_offset,
                        info.cell_bytes());
        fields.scatter(field, box, values.data());
    }
}

Box box_for_values(const Geometry& grid, const Box& box, int per_cell, std::size_t given) {
    const Box checked = checked_box(grid, box);
    if (const auto needed = static_cast<std::size_t>(checked.count() * per_cell); needed != given)
        throw InputError(fmt::format("a box of {} takes {} values, but {} were given",
                                     size_text(checked.size(), grid.dims), needed, given));
    return checked;
}

}  // namespace halogen::detail
