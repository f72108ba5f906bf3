// A Simulation's first media and cells, which the model computes when they are first needed.

#include <cstring>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/parallel.hpp>
#include <halogen/simulators/simulation_parts.hpp>

namespace halogen::detail {

std::vector<Column> Simulation::Parts::columns(FieldRole role) const {
    std::vector<Column> found;
    for (const int field : type.schema.fields_with(role))
        found.push_back({subdomain->view(field), type.schema.fields[field].member_offset});
    return found;
}

void Simulation::Parts::generate(ModelType::Generator generator, FieldRole role,
                                 bool previous_too) {
    std::vector<Column> out = columns(role);
    if (out.empty()) return;
    for (const Column& column : columns(FieldRole::previous))
        if (previous_too) out.push_back(column);
    const auto media =
        role == FieldRole::medium ? std::vector<Column>() : columns(FieldRole::medium);
    const auto size =
        static_cast<Index>(role == FieldRole::medium ? type.medium_size : type.cell_size);
    const auto medium_size = static_cast<Index>(media.empty() ? 0 : type.medium_size);

    const Index cells =
        std::min(temporary_bytes / (size + medium_size), subdomain->owned().count());
    const Pool::Block records = workspace->host()->acquire(cells * size);
    const Pool::Block medium_records = workspace->host()->acquire(cells * medium_size);
    if (generator == nullptr && cells > 0) std::memset(records.data(), 0, records.size());
    for_each_slab(subdomain->owned(), cells, [&](const Box& slab) {
        if (generator != nullptr) {
            if (!media.empty())
                workspace->download(media, slab, every_cell, medium_records.data(), medium_size);
            workspace->downloaded().wait();
            in_parallel_over(slab, resources.threads, [&](const Box& part) {
                const Index first = index_in(slab, part.low);
                generator(model.data(), rules.context, part,
                          static_cast<std::byte*>(medium_records.data()) + first * medium_size,
                          static_cast<std::byte*>(records.data()) + first * size);
            });
        }
        workspace->upload(out, slab, records.data(), size);
    });
}

void Simulation::Parts::need_media() {
    if (!has_media) generate(type.medium, FieldRole::medium, false);
    has_media = true;
}

void Simulation::Parts::need_cells() {
    need_media();
    if (has_cells) return;
    generate(type.initial, FieldRole::cell, type.initial_previous == nullptr);
    if (type.initial_previous != nullptr)
        generate(type.initial_previous, FieldRole::previous, false);
    has_cells = true;
}

void Simulation::Parts::need(const Quantity& quantity) {
    if (quantity.derived != nullptr) return need_cells();
    const FieldInfo& info = type.schema.fields[quantity.field];
    if (info.role == FieldRole::scratch)
        throw InputError(
            fmt::format("the field {} is scratch, and has no value between steps", info.name));
    info.role == FieldRole::medium ? need_media() : need_cells();
}

}  // namespace halogen::detail
