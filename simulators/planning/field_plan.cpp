#include <algorithm>

#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/planning/field_plan.hpp>

namespace halogen::detail {
namespace {

/// Whether some stage must keep a field's old values while it writes the new ones.
bool needs_second_buffer(const ModelType& type, const Boundaries& boundaries, int field,
                         bool fuses) {
    const bool lasts = type.stored[field].role == FieldRole::cell;
    for (int stage = 0; stage < type.stage_count(); ++stage) {
        if (!type.access->writes(stage, field)) continue;
        // Fused tiles overlap, and a model's `boundary` may read any cell near a face.
        if ((fuses && lasts) || type.remembers || has_model_ghosts(boundaries)) return true;
        for (int i = 0; i < type.stored[field].components; ++i)
            if (!type.access->reach(stage, field, i).empty()) return true;
    }
    return false;
}

}  // namespace

std::vector<FieldStorage> plan_storage(const ModelType& type, const Box& whole,
                                       const Boundaries& boundaries, int max_depth, bool fuses) {
    // Kernels may load all of the stencil before they drop what goes unread.
    Reach halo;
    for (const Reach& computed : plan_round(type, boundaries, max_depth).by_stage)
        halo = covering(halo, computed);
    const Reach read = Reach::all_round(type.stencil.dims, type.stencil.radius);
    halo = {halo.low + read.low, halo.high + read.high, read.corners};

    std::vector<FieldStorage> fields;
    for (int i = 0; i < std::ssize(type.stored); ++i) {
        FieldStorage& field =
            fields.emplace_back(FieldStorage{.info = type.stored[i], .halo = halo});
        field.ghosts = type.stencil.radius;
        field.buffers =
            i < type.cell_fields && needs_second_buffer(type, boundaries, i, fuses) ? 2 : 1;
        if (field.info.role == FieldRole::scratch || i >= type.own_fields) field.levels = 0;
        if (field.info.role != FieldRole::cell || !type.remembers) continue;
        field.levels = 2;
        // A single stage can overwrite the previous level as it reads it. Nothing longer can.
        field.buffers = fuses || type.stage_count() > 1 ? 4 : 2;
    }
    for (const StripField& strip : type.layers.strips()) {
        FieldStorage piece = fields[strip.field];
        piece.region = type.layers.region(strip, whole, boundaries);
        piece.ghosts = 0;
        fields.push_back(std::move(piece));
    }
    for (const StripField& strip : type.layers.strips())
        fields[strip.field].buffers = fields[strip.field].levels = 0;
    return fields;
}

}  // namespace halogen::detail
