#include <algorithm>
#include <limits>
#include <utility>

#include <halogen/simulators/planning/setup.hpp>
#include <halogen/simulators/planning/tuner.hpp>

namespace halogen::detail {
namespace {

constexpr double untimed = std::numeric_limits<double>::infinity();

// A trial is the fastest of a few rounds: of one, if that is so long that it has little noise.
constexpr int most_rounds = 6;
constexpr double enough_seconds = 0.01, long_round_seconds = 0.05;

/// A rival must be so much faster to win, and the search for a depth ends at one so much slower.
constexpr double winning = 0.98, hopeless = 1.1;

/// A longer step is not bound by its launches.
constexpr double short_step_seconds = 200e-6;

// Before the variants are timed again, so many rounds pass for each that was timed. The first pause
// is short, to mend a wrong choice early, and the longest keeps the cost under 2%.
constexpr Index first_pause = 2, pause_growth = 4, longest_pause = 32;

/// A variant that is so much slower than the chosen one has not lost by chance.
constexpr double outrun = 1.6;

}  // namespace

Tuner::Tuner(Communicator communicator, std::vector<int> natural_steps, int max_depth,
             const Choices& choices)
    : communicator_(std::move(communicator)),
      natural_steps_(std::move(natural_steps)),
      variants_(choices.variant < 0 ? static_cast<int>(natural_steps_.size()) : 0),
      most_variants_(communicator_.reduce(variants_, MPI_MAX)),
      max_depth_(max_depth),
      choices_(choices),
      depth_(max_depth),
      variant_(std::max(choices.variant, 0) % static_cast<int>(natural_steps_.size())),
      overlap_(choices.overlap == Setting::on),
      graphs_(choices.graphs == Setting::on),
      variant_paces_(variants_) {}

void Tuner::start_over(int steps) {
    longest_ = steps;
    depth_ = max_depth_;
    overlap_ = choices_.overlap == Setting::on;
    graphs_ = choices_.graphs == Setting::on;
    best_ = untimed;
    pause_factor_ = first_pause;
    if (most_variants_ > 1)
        start_trial(Trying::variants, 0);
    else
        start_next_trial(Trying::deepest);
}

bool Tuner::is_worth_trying(Trying trying) const {
    const bool overlap = choices_.overlap == Setting::tuned;
    const bool depths = choices_.tunes_depth && longest_ > 1;
    const bool graphs = choices_.graphs == Setting::tuned;
    if (trying == Trying::deepest) return overlap || depths || graphs;
    if (trying == Trying::other_overlap) return overlap;
    if (trying == Trying::depths) return depths;
    if (trying == Trying::other_overlap_again) return overlap && depth_ < longest_;
    return trying == Trying::nothing || (graphs && best_ < short_step_seconds);
}

void Tuner::start_next_trial(Trying first) {
    while (!is_worth_trying(first)) first = static_cast<Trying>(static_cast<int>(first) + 1);
    candidate_ = std::min(depth_, longest_);
    start_trial(first, first == Trying::depths ? next_depth() : candidate_);
}

void Tuner::start_trial(Trying trying, int candidate) {
    trying_ = trying;
    candidate_ = candidate;
    steps_ = times_variants() ? std::min(depth_, longest_) : candidate;
    // On a large grid a few steps are enough, and a slow variant then costs little.
    if (trying == Trying::variants && candidate > 0) {
        const int natural = common_steps(candidate < variants_ ? candidate : variant_);
        const double enough = std::min<double>(enough_seconds / pace_, longest_);
        steps_ = std::min(round_up(std::max(static_cast<int>(enough), 1), natural), longest_);
    }
    rounds_ = 0;
    spent_ = 0;
    fastest_ = untimed;
    if (trying == Trying::nothing) pause();
}

void Tuner::pause() {
    pause_ = pause_factor_ * std::exchange(timed_rounds_, 0);
    pause_factor_ = std::min(pause_growth * pause_factor_, longest_pause);
}

Tuner::Round Tuner::next(Index available) {
    const auto possible = static_cast<int>(std::min<Index>(available, max_depth_));
    most_possible_ = std::max(most_possible_, possible);
    if (possible >= 2 * longest_) start_over(possible);
    if (trying_ == Trying::nothing && choices_.retimes_variants && most_variants_ > 1 &&
        --pause_ < 0)
        start_trial(Trying::variants_again, 0);
    Round round{{std::min(possible, depth_), variant_, overlap_, graphs_},
                trying_ != Trying::nothing && possible >= steps_};
    if (round.timed) {
        round.steps = steps_;
        if (trying_ == Trying::variants && candidate_ < variants_) round.variant = candidate_;
        if (trying_ == Trying::variants_again && is_contender(candidate_))
            round.variant = candidate_;
        if (trying_ == Trying::other_overlap || trying_ == Trying::other_overlap_again)
            round.overlap = !overlap_;
        if (trying_ == Trying::graphs) round.as_graph = true;
    }
    round.overlap = round.overlap && !round.as_graph;
    return round;
}

void Tuner::record(double seconds, double computing) {
    const double slowest = communicator_.reduce(seconds, MPI_MAX);
    fastest_ = std::min(fastest_, (times_variants() ? computing : slowest) / steps_);
    pace_ = slowest / steps_;
    spent_ += slowest;
    ++rounds_;
    ++timed_rounds_;
    if (rounds_ == most_rounds || spent_ >= (rounds_ == 1 ? long_round_seconds : enough_seconds))
        end_trial();
}

void Tuner::end_trial() {
    if (trying_ == Trying::variants_again) return end_retiming();
    const bool wins = fastest_ < winning * best_;
    const bool give_up = fastest_ > hopeless * best_;
    if (wins) best_ = fastest_;
    if (trying_ == Trying::variants) {
        if (candidate_ < variants_) variant_paces_[candidate_] = fastest_;
        if (wins && candidate_ < variants_) variant_ = candidate_;
        if (candidate_ + 1 < most_variants_) return start_trial(Trying::variants, candidate_ + 1);
        best_ = untimed;
    } else if (trying_ == Trying::depths) {
        if (wins) depth_ = candidate_;
        if (!give_up && candidate_ > 1) return start_trial(Trying::depths, next_depth());
    } else if (trying_ == Trying::graphs) {
        graphs_ = wins;
    } else if (trying_ != Trying::deepest && wins) {
        overlap_ = !overlap_;
    }
    start_next_trial(static_cast<Trying>(static_cast<int>(trying_) + 1));
}

void Tuner::end_retiming() {
    if (is_contender(candidate_))
        variant_paces_[candidate_] = (variant_paces_[candidate_] + fastest_) / 2;
    if (candidate_ + 1 < most_variants_) return start_trial(Trying::variants_again, candidate_ + 1);
    if (variants_ > 0)
        variant_ =
            static_cast<int>(std::ranges::min_element(variant_paces_) - variant_paces_.begin());
    start_next_trial(Trying::nothing);
}

bool Tuner::is_contender(int variant) const {
    return variant < variants_ && variant_paces_[variant] <= outrun * variant_paces_[variant_];
}

int Tuner::common_steps(int variant) const {
    return communicator_.reduce(natural_steps_[variant], MPI_MAX);
}

// Halving keeps the search short. While it can be, the depth is a multiple of what the kernels
// fuse.
int Tuner::next_depth() const {
    const int natural = common_steps(variant_), half = shallower(candidate_ / 2 + 1);
    return candidate_ > natural ? std::max(round_down(half, natural), natural) : half;
}

}  // namespace halogen::detail
