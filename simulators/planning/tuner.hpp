#pragma once

#include <vector>

#include <halogen/comm/mpi/communicator.hpp>

namespace halogen::detail {

/// Picks the stepper's variant and the depth by timing the run's own steps, which is safe as the
/// results depend on neither. First each rank tries its variants; then all try smaller depths
/// together, with the network's cost included, for as long as that helps. Last they try not
/// to overlap the exchange, since on a fast link the thin rims can cost more than the wait.
class Tuner {
public:
    struct Round {
        int steps;
        int variant;
        bool timed;  ///< The same on all ranks, like `steps`. If so, `record` must follow.
        bool overlap;
    };

    /// Collective. `natural_steps` are the Stepper's, for each variant. A `fixed_variant` that is
    /// not negative is taken, cyclically, and not tuned.
    Tuner(Communicator communicator, std::vector<int> natural_steps, int fixed_variant,
          int max_depth, bool tune_depth);

    /// What to run, with `available` steps before the next event.
    Round next(Index available);
    /// Collective. The whole round's seconds, and those without the waiting for other ranks.
    void record(double seconds, double computing);

    bool is_tuning() const { return longest_ == 0 || trying_ != Trying::nothing; }
    /// No more than the events have left room for.
    int depth() const { return most_possible_ > 0 ? std::min(depth_, most_possible_) : depth_; }
    bool is_held_by_events() const { return depth() < depth_; }
    int variant() const { return variant_; }

private:
    enum class Trying { variants, depths, no_overlap, nothing };

    void start_over(int steps);
    void start_trial(Trying trying, int candidate);
    void end_trial();
    int common_steps(int variant) const;
    int next_depth() const;

    Communicator communicator_;
    std::vector<int> natural_steps_;
    int variants_, most_variants_;
    int max_depth_;
    bool tune_depth_;
    int depth_, variant_;
    bool overlap_ = true;

    int most_possible_ = 0;
    int longest_ = 0;  ///< The round for which the choice is made.
    Trying trying_ = Trying::nothing;
    int candidate_ = 0;
    int steps_ = 0;    ///< Of each round of this trial.
    double pace_ = 0;  ///< Seconds a step of the last timed round, on the slowest rank.
    int rounds_ = 0;
    double spent_ = 0;
    double fastest_ = 0, best_ = 0;  ///< Seconds a step: of this trial, and of its best rival.
};

}  // namespace halogen::detail
