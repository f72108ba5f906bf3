#include <halogen/simulators/levels.hpp>

namespace halogen::detail {

Levels::Levels(const ModelType& type, const Grid& grid)
    : type_(type), grid_(grid), roles_(grid.fields().size()) {
    int stored = 0;
    for (const FieldInfo& field : type.schema.fields) {
        const bool is_previous = field.role == FieldRole::previous;
        grid_field_.push_back(is_previous ? type.schema.find(field.name) : stored++);
        if (is_previous) roles_[grid_field_.back()].previous = 1;
    }
}

int Levels::spare(const Roles& roles, int taken) {
    int level = 0;
    while (level == roles.current || level == roles.previous || level == roles.start ||
           level == taken)
        ++level;
    return level;
}

Pass Levels::reading(Index step) const {
    Pass pass{.step = step, .reach = type_.schema.stencil.radius, .fields = {}};
    pass.fields.reserve(roles_.size());
    for (int field = 0; field < std::ssize(roles_); ++field) {
        const Roles& roles = roles_[field];
        // Kernels may load a scratch field's previous level before they discard it.
        const int previous = roles.previous >= 0 ? roles.previous : roles.current;
        pass.fields.push_back({grid_.buffer(field, roles.current), grid_.buffer(field, previous)});
    }
    return pass;
}

Pass Levels::stage(Index step, int stage) {
    Pass pass = reading(step);
    pass.stage = stage;
    const bool last = stage == type_.schema.stages - 1;
    for (int field = 0; field < type_.cell_fields; ++field) {
        Roles& roles = roles_[field];
        const bool remembered = roles.previous >= 0;
        if (remembered && stage == 0) roles.start = roles.current;
        if (has_field(type_.stages[stage].stored, field)) {
            roles.current = remembered && last ? roles.previous : spare(roles);
            pass.fields[field].out = grid_.buffer(field, roles.current);
        }
        if (remembered && last) roles.previous = std::exchange(roles.start, -1);
    }
    return pass;
}

Pass Levels::fused(Index step, int steps) {
    Pass pass = reading(step);
    pass.fused_steps = steps;
    pass.reach = steps * type_.reach();
    FieldMask changed = 0;
    for (const StageMasks& masks : type_.stages) changed |= masks.stored;
    for (int field = 0; field < type_.cell_fields; ++field) {
        if (!has_field(changed, field) || type_.schema.fields[field].role == FieldRole::scratch)
            continue;
        Roles& roles = roles_[field];
        const int current = spare(roles);
        pass.fields[field].out = grid_.buffer(field, current);
        if (roles.previous >= 0) {
            roles.previous = spare(roles, current);
            pass.fields[field].out_previous = grid_.buffer(field, roles.previous);
        }
        roles.current = current;
    }
    return pass;
}

FieldView Levels::view(int schema_field) const {
    const int field = grid_field_[schema_field];
    const bool previous = type_.schema.fields[schema_field].role == FieldRole::previous;
    return grid_.view(
        field, grid_.buffer(field, previous ? roles_[field].previous : roles_[field].current));
}

}  // namespace halogen::detail
