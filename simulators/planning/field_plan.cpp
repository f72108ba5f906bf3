#include <algorithm>

#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/planning/field_plan.hpp>

namespace halogen::detail {
namespace {

/// Adds the halo that `reach_of(component)` asks for, with like neighbours as one part.
template <class ReachOf>
void add_parts(std::vector<HaloPart>& parts, const ModelType& type, int field, int buffer,
               ReachOf reach_of) {
    const int components = type.stored[field].components;
    for (int first = 0, end = 0; first < components; first = end) {
        const Reach reach = reach_of(first);
        for (end = first + 1; end < components && reach_of(end) == reach;) ++end;
        if (!reach.empty()) parts.push_back({field, reach, buffer, first, end - first});
    }
}

/// Each stage of a round also computes the part of the halo that the stages after it may read.
Reach computed_halo(const ModelType& type, int steps, int stage) {
    const int later_stages = steps * type.stage_count() - 1 - stage;
    return Reach::all_round(type.stencil.dims, later_stages * type.stencil.radius);
}

bool has_model_ghosts(const Boundaries& boundaries) {
    return std::ranges::any_of(boundaries, [](const auto& faces) {
        return faces[0].kind == BoundaryKind::model || faces[1].kind == BoundaryKind::model;
    });
}

/// All that is read of a number's first value in a round. Every cell that is computed counts, also
/// if its result goes unused: a model may divide by what it reads. Later steps compute less than
/// the first, and so add nothing.
Reach read_in_round(const ModelType& type, const Boundaries& boundaries, int steps, int field,
                    int component) {
    Reach needed;
    for (int stage = 0; stage < type.stage_count(); ++stage) {
        // A model's `boundary` may read whatever an observer may.
        for (const int reader : {stage, has_model_ghosts(boundaries) ? observing : stage}) {
            if (type.access->offsets(reader, field, component).empty()) continue;
            const Reach computed = computed_halo(type, steps, stage);
            const Reach& read = type.access->reach(reader, field, component);
            needed = covering(needed, {computed.low + read.low, computed.high + read.high,
                                       computed.corners || read.corners});
        }
        if (type.access->writes(stage, field)) break;
    }
    return needed;
}

/// Where the `step`-th step of a round reads a field's previous level.
Reach read_as_previous(const ModelType& type, int steps, int step, int field) {
    for (int stage = 0; stage < type.stage_count() && step < steps; ++stage)
        if (type.access->reads_previous(stage, field))
            return computed_halo(type, steps - step, stage);
    return {};
}

/// Whether some stage must keep a field's old values while it writes the new ones.
bool needs_second_buffer(const ModelType& type, const Boundaries& boundaries, int field,
                         bool fuses) {
    for (int stage = 0; stage < type.stage_count(); ++stage) {
        if (!type.access->writes(stage, field)) continue;
        // Fused tiles overlap, and a model's `boundary` may read any cell near a face.
        if (fuses || type.remembers || has_model_ghosts(boundaries)) return true;
        for (int i = 0; i < type.stored[field].components; ++i)
            if (!type.access->reach(stage, field, i).empty()) return true;
    }
    return false;
}

}  // namespace

std::vector<FieldStorage> plan_storage(const ModelType& type, const Boundaries& boundaries,
                                       int max_depth, bool fuses) {
    // Kernels may load all of the stencil before they drop what goes unread.
    const Reach halo = Reach::all_round(type.stencil.dims, max_depth * type.reach());
    std::vector<FieldStorage> fields;
    for (int i = 0; i < std::ssize(type.stored); ++i) {
        FieldStorage& field =
            fields.emplace_back(FieldStorage{.info = type.stored[i], .halo = halo});
        field.ghosts = type.stencil.radius;
        field.buffers = needs_second_buffer(type, boundaries, i, fuses) ? 2 : 1;
        if (field.info.role == FieldRole::scratch) field.levels = 0;
        if (field.info.role != FieldRole::cell || !type.remembers) continue;
        field.levels = 2;
        // A single stage can overwrite the previous level as it reads it. Nothing longer can.
        field.buffers = fuses || type.stage_count() > 1 ? 4 : 2;
    }
    return fields;
}

std::vector<HaloPart> halo_for_round(const ModelType& type, const Boundaries& boundaries,
                                     int steps) {
    std::vector<HaloPart> parts;
    for (int field = 0; field < type.cell_fields; ++field) {
        // The present level is the second step's previous one.
        add_parts(parts, type, field, 0, [&](int component) {
            return covering(read_in_round(type, boundaries, steps, field, component),
                            read_as_previous(type, steps, 1, field));
        });
        add_parts(parts, type, field, 1,
                  [&](int /*component*/) { return read_as_previous(type, steps, 0, field); });
    }
    return parts;
}

std::vector<HaloPart> halo_for_observers(const ModelType& type) {
    std::vector<HaloPart> parts;
    for (int field = 0; field < type.cell_fields; ++field)
        add_parts(parts, type, field, 0,
                  [&](int component) { return type.access->reach(observing, field, component); });
    return parts;
}

std::vector<HaloPart> halo_for_media(const ModelType& type, const Boundaries& boundaries,
                                     int max_depth) {
    std::vector<HaloPart> parts;
    for (int field = type.cell_fields; field < std::ssize(type.stored); ++field)
        add_parts(parts, type, field, 0, [&](int component) {
            return covering(read_in_round(type, boundaries, max_depth, field, component),
                            type.access->reach(observing, field, component));
        });
    return parts;
}

}  // namespace halogen::detail
