#include <halogen/simulators/stepping/levels.hpp>

namespace halogen::detail {

bool Levels::is_remembered(int piece) const {
    return type_.remembers && type_.stored[type_.field_of(piece)].role == FieldRole::cell;
}

bool Levels::is_among(FieldMask fields, int piece) const {
    const int field = type_.field_of(piece);
    return field < type_.cell_fields && has_field(fields, field) && grids_.buffers(piece) > 0;
}

void* Levels::promote(int piece, int buffer, int level) {
    grids_.swap_buffers(piece, buffer, level);
    return grids_.buffer(piece, level);
}

Pass Levels::reading(Index step) const {
    Pass pass{.step = step, .reach = type_.stencil.radius, .fields = {}};
    pass.fields.reserve(type_.piece_count());
    // Kernels may load a scratch field's previous level before they discard it.
    for (int piece = 0; piece < type_.piece_count(); ++piece) {
        pass.fields.push_back(
            {grids_.buffer(piece, 0), grids_.buffer(piece, is_remembered(piece) ? 1 : 0)});
        if (piece >= std::ssize(type_.stored))
            pass.strips.push_back({grids_.of(piece).cells(), grids_.of(piece).layout()});
    }
    return pass;
}

// A remembered field is always stored by the first stage. From then until the last, which
// overwrites the previous level, buffer 2 keeps the level that the step started with.
Pass Levels::stage(Index step, int stage) {
    Pass pass = reading(step);
    pass.stage = stage;
    const bool first = stage == 0, last = stage == type_.stage_count() - 1;
    for (int piece = 0; piece < type_.piece_count(); ++piece) {
        if (!is_among(all_fields, piece)) continue;
        const bool remembered = is_remembered(piece);
        const int spare = std::min(grids_.buffers(piece) - 1, !remembered || last ? 1
                                                              : first             ? 2
                                                                                  : 3);
        if (is_among(type_.stages[stage].stored, piece))
            pass.fields[piece].out = promote(piece, spare, 0);
        if (remembered && last && !first) promote(piece, 2, 1);
    }
    return pass;
}

Pass Levels::fused(Index step, int steps) {
    Pass pass = reading(step);
    pass.fused_steps = steps;
    pass.reach = steps * type_.reach();
    const FieldMask changed = type_.changed_fields();
    for (int piece = 0; piece < type_.piece_count(); ++piece) {
        if (!is_among(changed, piece)) continue;
        pass.fields[piece].out = promote(piece, is_remembered(piece) ? 2 : 1, 0);
        if (is_remembered(piece)) pass.fields[piece].out_previous = promote(piece, 3, 1);
    }
    return pass;
}

}  // namespace halogen::detail
