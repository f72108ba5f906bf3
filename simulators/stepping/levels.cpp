#include <halogen/simulators/stepping/levels.hpp>

namespace halogen::detail {

bool Levels::is_remembered(int field) const {
    return type_.remembers && type_.stored[field].role == FieldRole::cell;
}

void* Levels::promote(int field, int buffer, int level) {
    grid_.swap_buffers(field, buffer, level);
    return grid_.buffer(field, level);
}

Pass Levels::reading(Index step) const {
    Pass pass{.step = step, .reach = type_.stencil.radius, .fields = {}};
    pass.fields.reserve(type_.stored.size());
    // Kernels may load a scratch field's previous level before they discard it.
    for (int field = 0; field < std::ssize(type_.stored); ++field)
        pass.fields.push_back(
            {grid_.buffer(field, 0), grid_.buffer(field, is_remembered(field) ? 1 : 0)});
    return pass;
}

// A remembered field is always stored by the first stage. From then until the last, which
// overwrites the previous level, buffer 2 keeps the level that the step started with.
Pass Levels::stage(Index step, int stage) {
    Pass pass = reading(step);
    pass.stage = stage;
    const bool first = stage == 0, last = stage == type_.stage_count() - 1;
    for (int field = 0; field < type_.cell_fields; ++field) {
        const bool remembered = is_remembered(field);
        const int spare = std::min(grid_.fields()[field].buffers - 1, !remembered || last ? 1
                                                                      : first             ? 2
                                                                                          : 3);
        if (has_field(type_.stages[stage].stored, field))
            pass.fields[field].out = promote(field, spare, 0);
        if (remembered && last && !first) promote(field, 2, 1);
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
        if (!has_field(changed, field) || type_.stored[field].role == FieldRole::scratch) continue;
        pass.fields[field].out = promote(field, is_remembered(field) ? 2 : 1, 0);
        if (is_remembered(field)) pass.fields[field].out_previous = promote(field, 3, 1);
    }
    return pass;
}

}  // namespace halogen::detail
