#include <cmath>

#include <halogen/fields/points/points.hpp>
#include <halogen/simulators/gradients/replay.hpp>
#include <halogen/simulators/planning/setup.hpp>

namespace halogen::detail {

EngineOptions options_beside(const Taping& tape) {
    const RunRecord& start = tape.start();
    EngineOptions options = tape.simulation().options();
    options.spacing = start.geometry.spacing;
    options.origin = start.geometry.origin;
    options.edges = edges_of(start.geometry);
    options.dt = start.clock.dt;
    options.seed = start.seed;
    options.boundary = boundary_option(tape.model().type(), start.boundaries);
    return options;
}

void TapeReplay::go_to_last_frame() {
    if (!twin_)
        twin_ = std::make_unique<Simulation>(Follower{tape_.model(), options_beside(tape_),
                                                      tape_.simulation().placement(),
                                                      tape_.start().boundaries});
    RunRecord record = tape_.start();
    record.step = tape_.step_at(tape_.frames().last_position());
    twin_->take_record(record, tape_.model());
    FieldSet& fields = twin_->fields();
    // At step 0 a cell field also fills its previous level, which comes later in the schema.
    for (const int field :
         fields.schema().fields_with_any({FieldRole::cell, FieldRole::previous, FieldRole::medium}))
        tape_.frames().last().copy_to(fields, field, field);
}

void TapeReplay::go_on(Index from, Index to) {
    while (from < to) {
        if (const Taping::Change* change = tape_.change_at(from)) {
            change->make(*twin_);
            ++from;
            continue;
        }
        const Index step = twin_->step();
        Index available = to - from;
        if (const auto next = tape_.changes().upper_bound(from); next != tape_.changes().end())
            available = std::min(available, next->first - from);
        const auto later = tape_.sources().upper_bound(step);
        if (later != tape_.sources().end()) available = std::min(available, later->first - step);
        if (const auto* due = &std::prev(later)->second; std::exchange(sources_, due) != due)
            twin_->points().replace_sources(*due);
        twin_->advance(available, HUGE_VAL);
        from += twin_->step() - step;
        tape_.count_repeated(twin_->step() - step);
        after_round_();
    }
}

Frame TapeReplay::frame_at(Index position) {
    Frames& frames = tape_.frames();
    frames.drop_after(position);
    if (frames.last_position() == position) return frames.last();
    if (position == tape_.length() && tape_.is_following())
        return Frame(tape_.simulation().fields());
    go_to_last_frame();
    for (;;) {
        const Index next = frames.next_to_keep(position);
        go_on(frames.last_position(), next);
        if (next == position) return Frame(twin_->fields());
        frames.keep(twin_->fields(), next, tape_.change_at(next - 1) == nullptr);
    }
}

}  // namespace halogen::detail
