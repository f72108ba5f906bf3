#pragma once

#include <vector>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/simulators/planning/round_way.hpp>

namespace halogen::detail {

/// Picks how to take rounds by timing the run's own steps, which is safe as the results do not
/// depend on it. First each rank tries its variants. Then all try together, with the network's cost
/// included: overlapping the exchange, whose thin rims can cost more than the wait; smaller depths,
/// for as long as that helps; and, where steps are short, CUDA graphs.
///
/// A CPU shares its caches and memory with other programs, which can mislead one timing and change
/// which variant is best. So there the variants are timed again from time to time.
class Tuner {
public:
    struct Round : RoundWay {
        bool timed;  ///< The same on all ranks, like `steps`. If so, `record` must follow.
    };

    enum class Setting { off, on, tuned };
    /// All but the variant are the same on all ranks.
    struct Choices {
        int variant = -1;  ///< One that is not negative is taken, cyclically, and not tuned.
        bool tunes_depth = true;
        Setting overlap = Setting::tuned, graphs = Setting::off;
        bool retimes_variants = false;
    };

    /// Collective. `natural_steps` are the Stepper's, for each variant.
    Tuner(Communicator communicator, std::vector<int> natural_steps, int max_depth,
          const Choices& choices);

    /// What to run, with `available` steps before the next event.
    Round next(Index available);
    /// Collective. The whole round's seconds, and those without the waiting for other ranks.
    void record(double seconds, double computing);

    /// Whether the first choices are still to be made.
    bool is_tuning() const { return longest_ == 0 || trying_ < Trying::nothing; }
    /// No more than the events have left room for.
    int depth() const { return most_possible_ > 0 ? std::min(depth_, most_possible_) : depth_; }
    bool is_held_by_events() const { return depth() < depth_; }
    int variant() const { return variant_; }
    bool overlaps() const { return overlap_ && !graphs_; }
    bool takes_graphs() const { return graphs_; }

private:
    enum class Trying {
        variants,
        deepest,
        other_overlap,
        depths,
        other_overlap_again,
        graphs,
        nothing,
        variants_again
    };

    void start_over(int steps);
    void start_trial(Trying trying, int candidate);
    void end_trial();
    bool is_worth_trying(Trying trying) const;
    void start_next_trial(Trying first);
    void end_retiming();
    void pause();
    bool times_variants() const {
        return trying_ == Trying::variants || trying_ == Trying::variants_again;
    }
    bool is_contender(int variant) const;
    int common_steps(int variant) const;
    int next_depth() const;

    Communicator communicator_;
    std::vector<int> natural_steps_;
    int variants_, most_variants_;
    int max_depth_;
    Choices choices_;
    int depth_, variant_;
    bool overlap_, graphs_;

    int most_possible_ = 0;
    int longest_ = 0;  ///< The round for which the choice is made.
    Trying trying_ = Trying::nothing;
    int candidate_ = 0;
    int steps_ = 0;    ///< Of each round of this trial.
    double pace_ = 0;  ///< Seconds a step of the last timed round, on the slowest rank.
    int rounds_ = 0;
    double spent_ = 0;
    double fastest_ = 0, best_ = 0;  ///< Seconds a step: of this trial, and of its best rival.

    /// Seconds a step of each variant. Each timing halves the weight of the earlier ones.
    std::vector<double> variant_paces_;
    Index timed_rounds_ = 0;  ///< Since the last pause.
    Index pause_ = 0;         ///< The rounds until the variants are timed again.
    Index pause_factor_ = 0;  ///< The next pause has so many rounds for each timed one.
};

}  // namespace halogen::detail
