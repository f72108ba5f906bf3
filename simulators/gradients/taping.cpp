#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/simulators/gradients/taping.hpp>
#include <halogen/simulators/planning/schedule.hpp>
#include <halogen/simulators/state/model_fields.hpp>

namespace halogen::detail {
namespace {

ModelFields& fields_of(Simulation& simulation) {
    return static_cast<ModelFields&>(simulation.fields());
}

}  // namespace

Taping::Taping(Simulation& simulation, double memory)
    : simulation_(simulation),
      life_(simulation.points().weak_from_this()),
      model_(simulation.model()) {
    if (model_.type().chooses_dt())
        throw InputError(
            "a tape cannot follow steps that stable_dt chooses: give the model a fixed dt");
    frames_.emplace(simulation.fields(), simulation.saved_memory(), memory);
}

Simulation& Taping::simulation() const {
    if (life_.expired()) throw Error("the tape's simulator has been closed");
    return simulation_;
}

void Taping::begin() {
    if (has_begun_) return;
    fields_of(simulation_).close_unused_views();
    fields_of(simulation_).need_cells();
    start_ = simulation_.record();
    model_ = simulation_.model();
    frames_->keep(simulation_.fields(), 0, false);
    version_ = fields_of(simulation_).version();
    has_begun_ = true;
}

bool Taping::is_undisturbed() {
    ModelFields& fields = fields_of(simulation_);
    fields.close_unused_views();
    const auto cause = [&]() -> std::string {
        if (fields.has_views()) return "a view was open, through which anything may be written";
        if (simulation_.step() != last_step())
            return "the simulator was reset, restored or restarted";
        const Schema& schema = fields.schema();
        for (const int field : schema.fields_with_any({FieldRole::cell, FieldRole::medium}))
            if (fields.version(field) > version_)
                return fmt::format("the field {} was written", schema.fields[field].name);
        return "a parameter, dt or a previous level was changed";
    };
    if (fields.version() == version_) return true;
    fault_ = fmt::format("{} at step {}", cause(), last_step());
    frames_.reset();
    return false;
}

void Taping::require_whole() {
    simulation().cells().require_all_members("a gradient");
    if (is_following()) begin();
    if (is_following()) is_undisturbed();
    if (!fault_.empty())
        throw InputError(fmt::format(
            "the tape cannot follow its run, as {}: do that before the tape is made, or after "
            "its end()",
            fault_));
}

void Taping::end() {
    if (!is_following() || life_.expired()) return;
    begin();
    has_ended_ = is_undisturbed();
}

Index Taping::step_at(Index position) const {
    const auto later = changes_.lower_bound(position);
    return start_.step + position -
           (later == changes_.end() ? std::ssize(changes_) : later->second.number);
}

const Taping::Change* Taping::change_at(Index position) const {
    const auto found = changes_.find(position);
    return found == changes_.end() ? nullptr : &found->second;
}

// The frames are planned for the goal of the run. A program may go on from there in many short
// runs, so a new plan looks a quarter further ahead, and is seldom made.
Index Taping::keep_if_due() {
    const Index steps = last_step() - start_.step;
    const Index a_step = steps > 0 ? ceil_div(length_, steps) : 1;
    const Index left =
        goal_ == never ? 1 : std::clamp<Index>(goal_ - last_step(), 1, Index{1} << 40);
    if (const Index goal = length_ + left * (length_ < horizon_ ? 1 : a_step); goal > horizon_) {
        const Index all_kept = frames_->last_without_repeats();
        horizon_ = goal <= all_kept ? all_kept : std::max(goal, length_ + length_ / 4);
        frames_->thin_out_for(horizon_);
    }
    if (length_ > frames_->last_position() && length_ >= frames_->next_to_keep(horizon_) &&
        frames_->has_room_for(length_))
        frames_->keep(simulation_.fields(), length_, change_at(length_ - 1) == nullptr);
    const Index due = frames_->next_to_keep(horizon_);
    return due > length_ ? due : horizon_;
}

void Taping::note_sources() {
    const std::vector<Source>& present = simulation_.points().sources();
    const auto is_same = [](const Source& a, const Source& b) {
        return a.samples.data() == b.samples.data() && a.first_step() == b.first_step();
    };
    if (sources_.empty() || !std::ranges::equal(sources_.rbegin()->second, present, is_same))
        sources_[last_step()] = present;
}

Index Taping::before_steps(Index available) {
    if (is_following()) begin();
    if (!is_following() || !is_undisturbed()) return available;
    note_sources();
    return std::min(available, keep_if_due() - length_);
}

void Taping::after_steps(Index count) {
    if (!is_following()) return;
    length_ += count;
    version_ = fields_of(simulation_).version();
}

bool Taping::make(int field, const std::function<void(Simulation&)>& change) {
    ModelFields& fields = fields_of(simulation());
    const FieldRole role = fields.schema().fields[field].role;
    // A frame shares its previous level with the one before, so a change to that is not logged.
    // Nor is that of a single member, as an adjoint would undo it in all.
    const bool can_log = role != FieldRole::previous && !fields.fills_previous_level(field) &&
                         fields.chosen() == fields.stack().all();
    if (is_following()) begin();
    if (!is_following() || !is_undisturbed() || !can_log) {
        change(simulation_);
        return false;
    }
    if (role == FieldRole::medium) frames_->follow_medium(fields, field);
    keep_if_due();
    change(simulation_);
    const auto number = static_cast<int>(changes_.size());
    const Index step = last_step();
    changes_.emplace(length_++, Change{field, change, step, number});
    version_ = fields.version();
    return true;
}

}  // namespace halogen::detail
