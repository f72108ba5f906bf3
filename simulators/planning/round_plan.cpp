#include <algorithm>

#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/planning/round_plan.hpp>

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
        if (reach.empty()) continue;
        for (const int piece : type.pieces_of(field))
            parts.push_back({piece, reach, buffer, first, end - first});
    }
}

/// Where each number must be valid for the rest of a round. It is worked out from the round's end.
class Needs {
public:
    Needs(const ModelType& type, const Boundaries& boundaries, Periodic wrapped)
        : type_(type),
          model_ghosts_(has_model_ghosts(boundaries)),
          wrapped_(wrapped),
          previous_(type.own_fields) {
        for (int field = 0; field < type.own_fields; ++field)
            present_.emplace_back(type.stored[field].components);
    }

    const Reach& present(int field, int component) const { return present_[field][component]; }
    const Reach& previous(int field) const { return previous_[field]; }

    /// The cells that a pass must compute which gives those fields new values.
    Reach computed(FieldMask fields, bool with_previous) const {
        Reach all;
        for (int field = 0; field < type_.cell_fields; ++field) {
            if (!has_field(fields, field)) continue;
            for (const Reach& reach : present_[field]) all = covering(all, reach);
            if (with_previous) all = covering(all, previous_[field]);
        }
        for (int axis = 0; axis < 3; ++axis)
            if (wrapped_[axis]) all.low[axis] = all.high[axis] = 0;
        all.corners = !all.empty() && type_.stencil.dims > 1;
        return all;
    }

    /// Goes back to the start of a step, and notes what each of its stages computes.
    void step_back(std::span<Reach> by_stage) {
        // The present level is the next step's previous one.
        const std::vector<Reach> kept =
            std::exchange(previous_, std::vector<Reach>(previous_.size()));
        for (int stage = type_.stage_count() - 1; stage >= 0; --stage) {
            by_stage[stage] =
                computed(type_.stages[stage].written | type_.stages[stage].stored, false);
            for (int field = 0; field < std::ssize(present_); ++field)
                note_stage(stage, by_stage[stage], field);
        }
        for (std::size_t field = 0; field < kept.size(); ++field)
            for (Reach& reach : present_[field]) reach = covering(reach, kept[field]);
    }

private:
    // Every cell that is computed counts, also if its result goes unused: a model may divide by
    // what it reads.
    void note_stage(int stage, const Reach& cells, int field) {
        const AccessTable& access = *type_.access;
        if (access.reads_previous(stage, field))
            previous_[field] = covering(previous_[field], cells);
        for (int component = 0; component < std::ssize(present_[field]); ++component) {
            Reach& needed = present_[field][component];
            if (access.writes(stage, field)) needed = {};
            for (const int reader : {stage, model_ghosts_ ? observing : stage}) {
                if (!may_read(reader, stage, field, component)) continue;
                const Reach read =
                    reader == observing ? beside(field) : access.reach(stage, field, component);
                needed = covering(needed, {cells.low + read.low, cells.high + read.high,
                                           cells.corners || read.corners});
            }
        }
    }

    /// A model's `boundary` sees scratch once it is written, and is not bound by `reads`.
    bool may_read(int reader, int stage, int field, int component) const {
        if (reader != observing) return !type_.access->offsets(stage, field, component).empty();
        return field >= type_.cell_fields || !has_field(type_.stages[stage].hidden, field);
    }

    Reach beside(int field) const {
        if (type_.stored[field].role != FieldRole::scratch)
            return type_.access->reach(observing, field, 0);
        return Reach::all_round(type_.stencil.dims, type_.stencil.radius, type_.stencil.diagonals);
    }

    const ModelType& type_;
    bool model_ghosts_;
    Periodic wrapped_;
    std::vector<std::vector<Reach>> present_;
    std::vector<Reach> previous_;
};

}  // namespace

bool has_model_ghosts(const Boundaries& boundaries) {
    return std::ranges::any_of(std::array{0, 1, 2, 3, 4, 5},
                               [&](int face) { return boundaries.has_model(face); });
}

RoundPlan plan_round(const ModelType& type, const Boundaries& boundaries, int steps,
                     Periodic wrapped) {
    const std::size_t stages = type.stages.size();
    RoundPlan plan{std::vector<Reach>(steps * stages), std::vector<Reach>(steps), {}, {}};
    Needs needs(type, boundaries, wrapped);
    for (int step = steps - 1; step >= 0; --step) {
        plan.by_step[step] = needs.computed(type.changed_fields(), true);
        needs.step_back(std::span(plan.by_stage).subspan(step * stages, stages));
    }
    for (int field = 0; field < type.cell_fields; ++field) {
        add_parts(plan.halo, type, field, 0, [&](int i) { return needs.present(field, i); });
        add_parts(plan.halo, type, field, 1, [&](int /*i*/) { return needs.previous(field); });
    }
    for (int field = type.cell_fields; field < type.own_fields; ++field)
        add_parts(plan.media, type, field, 0, [&](int i) {
            return covering(needs.present(field, i), type.access->reach(observing, field, i));
        });
    return plan;
}

std::vector<HaloPart> halo_for_observers(const ModelType& type) {
    std::vector<HaloPart> parts;
    for (int field = 0; field < type.cell_fields; ++field)
        add_parts(parts, type, field, 0,
                  [&](int component) { return type.access->reach(observing, field, component); });
    return parts;
}

int step_reach(const ModelType& type, const Boundaries& boundaries) {
    const RoundPlan plan = plan_round(type, boundaries, 1);
    // The image of a ghost may lie one cell further in if values lie on the face, and the rank at
    // the face must own that cell.
    const auto is_staggered = [](const FieldInfo& field) { return field.stagger != Point{}; };
    const bool has_deep_images =
        !boundaries.is_plain() && std::ranges::any_of(type.stored, is_staggered);
    Reach all =
        Reach::all_round(type.stencil.dims, type.stencil.radius + (has_deep_images ? 1 : 0));
    for (const Reach& reach : plan.by_stage) all = covering(all, reach);
    for (const auto& parts : {plan.halo, plan.media})
        for (const HaloPart& part : parts) all = covering(all, part.reach);
    return std::max({all.low.x, all.low.y, all.low.z, all.high.x, all.high.y, all.high.z});
}

}  // namespace halogen::detail
