#include <halogen/fields/points/weights.hpp>
#include <halogen/fields/tracers/sampled_fields.hpp>

namespace halogen::detail {
namespace {

std::vector<FieldStorage> storage_for(const Schema& schema, const std::vector<int>& fields) {
    std::vector<FieldStorage> all;
    all.reserve(fields.size());
    for (const int field : fields)
        all.push_back(
            {.info = schema.fields[field], .halo = Reach::all_round(schema.dims, 1), .ghosts = 1});
    return all;
}

}  // namespace

SampledFields::SampledFields(const FieldSet& set, const RunRecord& run, std::vector<int> fields,
                             Workspace& workspace)
    : fields_(std::move(fields)),
      versions_(fields_.size(), -1),
      copies_("the tracers", Domain{set.domain().ranks, set.domain().partition, workspace},
              storage_for(set.schema(), fields_)),
      grid_{run.geometry, {}, copies_.grids().of(0).layout()} {
    copies_.use_links(set.links());
    grid_.layout.offset -= copies_.halo().members().first * grid_.layout.member;
    for (int axis = 0; axis < 3; ++axis) {
        grid_.periodic[axis] = domain().partition.periodic(axis) ? 1 : 0;
        if (!run.geometry.is_stretched(axis)) continue;
        axis_tables_[axis] = workspace.beside_cells(std::as_bytes(table_of(run.geometry, axis)));
        grid_.geometry.tables[axis] = data_of<double>(axis_tables_[axis]);
    }
}

int SampledFields::own_index(int field) const {
    return static_cast<int>(std::ranges::find(fields_, field) - fields_.begin());
}

void SampledFields::load(FieldSet& set, std::span<const int> fields) {
    std::vector<HaloPart> halos;
    for (const int field : fields) {
        const int own = own_index(field);
        set.begin_read(field);
        if (const Index now = set.version(field); std::exchange(versions_[own], now) == now)
            continue;
        copies_.copy(own, set, field);
        halos.push_back({own, copies_.storage(own).halo});
    }
    if (!halos.empty() && !copies_.owned().empty()) copies_.exchange(halos);
}

SampledNumber SampledFields::number(const RunRecord& run, int field, int component) const {
    const FieldInfo& info = copies_.schema().fields[own_index(field)];
    const FieldView view = copies_.view(own_index(field)).some(component, 1);
    SampledNumber found{view.data, view.type, info.stagger};
    for (int face = 0; face < 2 * run.geometry.dims; ++face)
        if (grid_.periodic[face / 2] == 0)
            std::ranges::copy(ghost_shares(run, info, component, face), found.ghosts[face]);
    return found;
}

}  // namespace halogen::detail
