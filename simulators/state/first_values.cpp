#include <halogen/fields/memory/parallel.hpp>
#include <halogen/simulators/state/first_values.hpp>

namespace halogen::detail {
namespace {

/// Some stored fields, as the members of a struct of `size` bytes.
struct Record {
    std::vector<Column> columns;
    std::vector<std::pair<Column, Box>> strips;  ///< Of layers, each with its region.
    Index size = 0;
};

Record record_of(const ModelType& type, const DistributedFields& fields, int member,
                 std::span<const int> chosen) {
    Record record;
    for (const int field : chosen) {
        const FieldInfo& info = type.schema.fields[field];
        const auto [stored, level] = type.storage_of(field);
        for (const int piece : type.pieces_of(stored)) {
            const Column column{fields.member_view(member, piece, level), info.stored_type(),
                                info.member_offset};
            if (piece == stored)
                record.columns.push_back(column);
            else
                record.strips.emplace_back(column, fields.region(piece));
        }
        record.size =
            static_cast<Index>(info.role == FieldRole::medium ? type.medium_size : type.cell_size);
    }
    return record;
}

void fill_with_zeros(const Record& out, const Box& owned, const Workspace& workspace) {
    std::vector<StridedCopy> fills;
    const auto fill = [&](const FieldView& view, const Box& cells) {
        if (!cells.empty())
            fills.push_back(fill_of(view, cells, Scalar::convert(view.type, 0).value()));
    };
    for (const Column& column : out.columns) fill(column.view, owned);
    for (const auto& [column, region] : out.strips) fill(column.view, intersect(owned, region));
    workspace.copy(fills);
}

/// Without a generator, the values are zero.
void generate(const BoundModel& bound, const DistributedFields& fields, int member,
              ModelType::Generator generator, const Record& out, const Record& media) {
    if (out.size == 0) return;
    Workspace& workspace = fields.domain().workspace;
    const Box& owned = fields.halo().owned();
    if (generator == nullptr) return fill_with_zeros(out, owned, workspace);
    const Index cells = std::min(temporary_bytes / (out.size + media.size), owned.count());
    const Pool::Block records = workspace.host()->acquire(cells * out.size);
    const Pool::Block medium_records = workspace.host()->acquire(cells * media.size);
    for_each_slab(owned, cells, [&](const Box& chunk) {
        if (!media.columns.empty())
            workspace.download(media.columns, chunk, every_cell, medium_records.data(), media.size);
        workspace.downloaded().wait();
        in_parallel_over(chunk, workspace.threads(), [&](const Box& part) {
            const Index first = index_in(chunk, part.low);
            generator(bound.instance.data(member), bound.members[member].spacetime, part,
                      static_cast<std::byte*>(medium_records.data()) + first * media.size,
                      static_cast<std::byte*>(records.data()) + first * out.size);
        });
        workspace.upload(out.columns, chunk, records.data(), out.size);
        for (const auto& [column, region] : out.strips)
            workspace.upload({&column, 1}, chunk, records.data(), out.size, region);
    });
}

}  // namespace

void generate_media(const BoundModel& bound, DistributedFields& fields, int member,
                    std::span<const int> media) {
    generate(bound, fields, member, bound.type.medium, record_of(bound.type, fields, member, media),
             {});
}

void generate_cells(const BoundModel& bound, DistributedFields& fields, int member) {
    using enum FieldRole;
    const ModelType& type = bound.type;
    const auto record = [&](std::initializer_list<FieldRole> roles) {
        return record_of(type, fields, member, type.schema.fields_with_any(roles));
    };
    const Record media = record({medium});
    if (type.initial_previous == nullptr)
        return generate(bound, fields, member, type.initial, record({cell, previous}), media);
    generate(bound, fields, member, type.initial, record({cell}), media);
    generate_previous(bound, fields, member, type.schema.fields_with(previous));
}

void generate_previous(const BoundModel& bound, DistributedFields& fields, int member,
                       std::span<const int> levels) {
    const ModelType& type = bound.type;
    generate(bound, fields, member, type.initial_previous, record_of(type, fields, member, levels),
             record_of(type, fields, member, type.schema.fields_with(FieldRole::medium)));
}

}  // namespace halogen::detail
