#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>
#include <fmt/format.h>

#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

ModelType::ModelType() = default;
ModelType::ModelType(const ModelType&) = default;
ModelType& ModelType::operator=(const ModelType&) = default;
ModelType::~ModelType() = default;

void ModelType::list_fields(std::vector<FieldInfo> cell, std::vector<FieldInfo> media,
                            FieldMask scratch) {
    cell_fields = static_cast<int>(cell.size());
    for (int i = 0; i < cell_fields; ++i)
        if (has_field(scratch, i)) cell[i].role = FieldRole::scratch;
    for (FieldInfo& field : media) field.role = FieldRole::medium;
    schema.fields = stored = cell;
    stored.insert(stored.end(), media.begin(), media.end());
    own_fields = static_cast<int>(stored.size());
    for (const MediumTerm& term : medium_terms)
        for (const FieldInfo& field : term.fields)
            stored.emplace_back(field).role = FieldRole::medium;

    const auto add = [&](const FieldInfo& field, FieldRole role) {
        schema.fields.emplace_back(field).role = role;
    };
    for (const FieldInfo& field : cell)
        if (remembers && field.role == FieldRole::cell) add(field, FieldRole::previous);
    for (const FieldInfo& field : media) add(field, FieldRole::medium);
    for (const FieldInfo& field : output.fields) add(field, FieldRole::output);
    if (!declares_active) return;
    add(active.fields[0], FieldRole::output);
    schema.fields.back().name = active_field;
}

void ModelType::take_reads(const std::vector<DeclaredRead>& reads, FieldMask local,
                           std::optional<UnlistedRead> unlisted) {
    access = std::make_shared<AccessTable>(std::span(stored).first(own_fields), stencil, stages,
                                           unlisted ? 0 : local, remembers,
                                           unlisted ? std::vector<DeclaredRead>{} : reads);
    for (const StripField& strip : layers.strips())
        for (int stage = 0; stage < stage_count(); ++stage)
            for (int i = 0; i < stored[strip.field].components; ++i)
                if (!access->reach(stage, strip.field, i).empty())
                    layers.note_reads_of_neighbours();
    if (!unlisted) return;
    why_reads_are_ignored = fmt::format(
        "{}{} may read {} at an offset that its reads or Local leave out, so they save no time or "
        "memory: list that read, keep offsets and indices constant, and compile with optimisation",
        unlisted->stage >= stage_count() ? "a term of "
        : stage_count() > 1              ? fmt::format("stage {} of ", unlisted->stage)
                                         : "",
        schema.model, unlisted->field);
}

FieldMask ModelType::changed_fields() const {
    FieldMask changed = 0;
    for (const StageMasks& masks : stages) changed |= masks.stored;
    return changed & ~stages.front().hidden;
}

std::vector<int> ModelType::pieces_of(int field) const {
    std::vector<int> pieces;
    for (auto piece = static_cast<int>(stored.size()); piece < piece_count(); ++piece)
        if (field_of(piece) == field) pieces.push_back(piece);
    if (pieces.empty()) pieces.push_back(field);
    return pieces;
}

std::pair<int, int> ModelType::storage_of(int field) const {
    const FieldInfo& info = schema.fields[field];
    const auto found = std::ranges::find(stored, info.name, &FieldInfo::name);
    return {found - stored.begin(), info.role == FieldRole::previous ? 1 : 0};
}

std::pair<const Derived&, int> ModelType::source_of(int field) const {
    const auto end = static_cast<int>(schema.fields.size()) - (declares_active ? 1 : 0);
    if (field == end) return {active, 0};
    return {output, field - (end - static_cast<int>(output.fields.size()))};
}

std::string readable_name(const std::type_info& type) {
    return boost::erase_all_copy(boost::core::demangle(type.name()), "(anonymous namespace)::");
}

}  // namespace halogen::detail
