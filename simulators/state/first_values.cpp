#include <cstring>

#include <halogen/fields/memory/parallel.hpp>
#include <halogen/simulators/state/first_values.hpp>

namespace halogen::detail {
namespace {

/// Some stored fields, as the members of a struct of `size` bytes.
struct Members {
    std::vector<Column> columns;
    std::vector<std::pair<Column, Box>> strips;  ///< Of layers, each with its region.
    Index size = 0;
};

Members members_of(const ModelType& type, const DistributedFields& fields,
                   std::span<const int> chosen) {
    Members members;
    for (const int field : chosen) {
        const FieldInfo& info = type.schema.fields[field];
        const auto [stored, level] = type.storage_of(field);
        for (const int piece : type.pieces_of(stored)) {
            const Column column{fields.view(piece, level), info.stored_type(), info.member_offset};
            if (piece == stored)
                members.columns.push_back(column);
            else
                members.strips.emplace_back(column, fields.region(piece));
        }
        members.size =
            static_cast<Index>(info.role == FieldRole::medium ? type.medium_size : type.cell_size);
    }
    return members;
}

/// Without a generator, the values are zero.
void generate(const BoundModel& bound, const DistributedFields& fields,
              ModelType::Generator generator, const Members& out, const Members& media) {
    if (out.size == 0) return;
    Workspace& workspace = fields.domain().workspace;
    const Index cells = std::min(temporary_bytes / (out.size + media.size), fields.owned().count());
    const Pool::Block records = workspace.host()->acquire(cells * out.size);
    const Pool::Block medium_records = workspace.host()->acquire(cells * media.size);
    if (generator == nullptr && cells > 0) std::memset(records.data(), 0, records.size());
    for_each_slab(fields.owned(), cells, [&](const Box& chunk) {
        if (generator != nullptr) {
            if (!media.columns.empty())
                workspace.download(media.columns, chunk, every_cell, medium_records.data(),
                                   media.size);
            workspace.downloaded().wait();
            in_parallel_over(chunk, workspace.threads(), [&](const Box& part) {
                const Index first = index_in(chunk, part.low);
                generator(bound.instance.data(), bound.spacetime, part,
                          static_cast<std::byte*>(medium_records.data()) + first * media.size,
                          static_cast<std::byte*>(records.data()) + first * out.size);
            });
        }
        workspace.upload(out.columns, chunk, records.data(), out.size);
        for (const auto& [column, region] : out.strips)
            workspace.upload({&column, 1}, chunk, records.data(), out.size, region);
    });
}

}  // namespace

void generate_media(const BoundModel& bound, DistributedFields& fields,
                    std::span<const int> media) {
    generate(bound, fields, bound.type.medium, members_of(bound.type, fields, media), {});
}

void generate_cells(const BoundModel& bound, DistributedFields& fields) {
    using enum FieldRole;
    const ModelType& type = bound.type;
    const auto members = [&](std::initializer_list<FieldRole> roles) {
        return members_of(type, fields, type.schema.fields_with_any(roles));
    };
    const Members media = members({medium});
    if (type.initial_previous == nullptr)
        return generate(bound, fields, type.initial, members({cell, previous}), media);
    generate(bound, fields, type.initial, members({cell}), media);
    generate_previous(bound, fields, type.schema.fields_with(previous));
}

void generate_previous(const BoundModel& bound, DistributedFields& fields,
                       std::span<const int> levels) {
    const ModelType& type = bound.type;
    generate(bound, fields, type.initial_previous, members_of(type, fields, levels),
             members_of(type, fields, type.schema.fields_with(FieldRole::medium)));
}

}  // namespace halogen::detail
