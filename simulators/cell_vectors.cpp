#include <cstring>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/cell_vectors.hpp>

namespace halogen::detail {

void gather_cells(Simulation& simulation, const Box& box, void* cells) {
    const std::size_t size = simulation.model().type().cell_size, count = box.count();
    for (const int field : simulation.schema().fields_with(FieldRole::cell)) {
        const FieldInfo& info = simulation.schema().fields[field];
        const std::vector<std::byte> values = simulation.gather(field, box);
        for (std::size_t i = 0; i < count; ++i)
            std::memcpy(static_cast<std::byte*>(cells) + i * size + info.member_offset,
                        &values[i * info.cell_bytes()], info.cell_bytes());
    }
}

void scatter_cells(Simulation& simulation, const Box& box, const void* cells) {
    const std::size_t size = simulation.model().type().cell_size, count = box.count();
    for (const int field : simulation.schema().fields_with(FieldRole::cell)) {
        const FieldInfo& info = simulation.schema().fields[field];
        std::vector<std::byte> values(count * info.cell_bytes());
        for (std::size_t i = 0; i < count; ++i)
            std::memcpy(&values[i * info.cell_bytes()],
                        static_cast<const std::byte*>(cells) + i * size + info.member_offset,
                        info.cell_bytes());
        simulation.scatter(field, box, values.data());
    }
}

Box box_for_values(const Simulation& simulation, const Box& box, int per_cell, std::size_t given) {
    const Box checked = checked_box(simulation.geometry(), box);
    if (const auto needed = static_cast<std::size_t>(checked.count() * per_cell); needed != given)
        throw InputError(fmt::format("a box of {} takes {} values, but {} were given",
                                     size_text(checked.size(), simulation.geometry().dims), needed,
                                     given));
    return checked;
}

}  // namespace halogen::detail
