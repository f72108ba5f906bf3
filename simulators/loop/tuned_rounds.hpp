#pragma once

#include <halogen/simulators/planning/engine_options.hpp>
#include <halogen/simulators/planning/tuner.hpp>
#include <halogen/simulators/state/model_fields.hpp>
#include <halogen/simulators/stepping/rounds.hpp>

namespace halogen::detail {

/// Runs a simulation's rounds, and times them so that the Tuner can choose their variant and depth.
/// Unless noted, calls are collective.
class TunedRounds {
public:
    TunedRounds(const BoundModel& bound, ModelFields& fields, std::unique_ptr<Rounds> rounds,
                int max_depth, bool tunes_depth, TestSwitches switches);

    /// Takes one round of at most `available` steps, and says how many. It may return before the
    /// device has.
    int advance(Index step, Index available, const Marks* marks);
    void take_back_step() { rounds_->take_back_step(); }
    /// Goes on with the rounds for another partition.
    void replace(std::unique_ptr<Rounds> rounds);

    // Not collective.
    const Tuner& tuner() const { return *tuner_; }
    const Stepper& stepper() const { return rounds_->stepper(); }
    int max_depth() const { return max_depth_; }
    bool has_messages() const { return rounds_->has_messages(); }
    Stopwatch& stopwatch() { return stopwatch_; }
    std::string describe_variant() const;
    /// Empty if its passes do span several stages.
    std::string why_not_fused() const;

private:
    bool is_on_gpu() const { return fields_.domain().workspace.space() == Space::device; }
    void start_tuning();

    const BoundModel& bound_;
    ModelFields& fields_;
    std::unique_ptr<Rounds> rounds_;
    int max_depth_;
    bool tunes_depth_;
    TestSwitches switches_;
    Stopwatch stopwatch_;
    std::optional<Tuner> tuner_;
    Index version_ = -1;  ///< Of the fields, after the last round.
};

}  // namespace halogen::detail
