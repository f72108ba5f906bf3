#pragma once

#include <halogen/fields/points/source.hpp>
#include <halogen/simulators/gradients/frames.hpp>
#include <halogen/simulators/loop/simulation.hpp>

namespace halogen::detail {

/// What a Tape holds: a log of what a simulation has done, and some of its states. It begins at the
/// first step or change after it was made. Unless noted, calls are collective.
class Taping final : public StepLog {
public:
    /// Something between two steps that writes one field, and that can be done again.
    struct Change {
        int field;
        std::function<void(Simulation&)> make;
        Index step = 0;
        int number = 0;  ///< Among the changes.
    };

    /// As Tape's constructor.
    Taping(Simulation& simulation, double memory);

    void expect(Index step) override { goal_ = step; }
    Index before_steps(Index available) override;
    void after_steps(Index count) override;
    void end() override;

    /// Makes the change. Returns whether it is now in the log.
    bool make(int field, const std::function<void(Simulation&)>& change);
    /// Throws InputError, with the cause, unless the log has all that happened.
    void require_whole();

    // Not collective. Those below `simulation` need `require_whole` to have passed.
    bool is_following() const { return !has_ended_ && fault_.empty(); }
    /// Throws Error once it has gone.
    Simulation& simulation() const;
    const RunRecord& start() const { return start_; }
    const ModelInstance& model() const { return model_; }
    Frames& frames() { return *frames_; }
    Index length() const { return length_; }
    Index last_step() const { return step_at(length_); }
    Index step_at(Index position) const;
    /// The one that leads on from that position, or null for a step.
    const Change* change_at(Index position) const;
    const std::map<Index, Change>& changes() const { return changes_; }
    /// The simulation's sources from each step on.
    const std::map<Index, std::vector<Source>>& sources() const { return sources_; }
    Index repeated_steps() const { return repeated_steps_; }
    void count_repeated(Index steps) { repeated_steps_ += steps; }

private:
    void begin();
    /// Whether only what is in the log has changed the simulation. If not, it notes the cause.
    bool is_undisturbed();
    /// Keeps the present state if it is due. Returns the next position at which to ask again.
    Index keep_if_due();
    void note_sources();

    Simulation& simulation_;
    std::weak_ptr<const void> life_;
    RunRecord start_;
    ModelInstance model_;
    std::optional<Frames> frames_;
    std::map<Index, Change> changes_;  ///< By the position before each.
    std::map<Index, std::vector<Source>> sources_;

    bool has_begun_ = false, has_ended_ = false;
    std::string fault_;
    Index length_ = 0, version_ = 0, goal_ = 0, repeated_steps_ = 0;
    Index horizon_ = 0;  ///< The length for which the frames are planned.
};

}  // namespace halogen::detail
