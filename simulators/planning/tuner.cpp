#include <limits>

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
      graphs_(choices.graphs == Setting::on) {}

void Tuner::start_over(int steps) {
    longest_ = steps;
    depth_ = max_depth_;
    overlap_ = choices_.overlap == Setting::on;
    graphs_ = choices_.graphs == Setting::on;
    best_ = untimed;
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
    steps_ = trying == Trying::variants ? longest_ : candidate;
    // On a large grid a few steps are enough, and a slow variant then costs little.
    if (trying == Trying::variants && candidate > 0) {
        const int natural = common_steps(candidate < variants_ ? candidate : variant_);
        const double enough = std::min<double>(enough_seconds / pace_, longest_);
        steps_ = std::min(round_up(std::max(static_cast<int>(enough), 1), natural), longest_);
    }
    rounds_ = 0;
    spent_ = 0;
    fastest_ = untimed;
}

Tuner::Round Tuner::next(Index available) {
    const auto possible = static_cast<int>(std::min<Index>(available, max_depth_));
    most_possible_ = std::max(most_possible_, possible);
    if (possible >= 2 * longest_) start_over(possible);
    Round round{{std::min(possible, depth_), variant_, overlap_, graphs_},
                trying_ != Trying::nothing && possible >= steps_};
    if (round.timed) {
        round.steps = steps_;
        if (trying_ == Trying::variants && candidate_ < variants_) round.variant = candidate_;
        if (trying_ == Trying::other_overlap || trying_ == Trying::other_overlap_again)
            round.overlap = !overlap_;
        if (trying_ == Trying::graphs) round.as_graph = true;
    }
    round.overlap = round.overlap && !round.as_graph;
    return round;
}

void Tuner::record(double seconds, double computing) {
    const double slowest = communicator_.reduce(seconds, MPI_MAX);
    const bool alone = trying_ == Trying::variants;
    fastest_ = std::min(fastest_, (alone ? computing : slowest) / steps_);
    pace_ = slowest / steps_;
    spent_ += slowest;
    ++rounds_;
    if (rounds_ == most_rounds || spent_ >= (rounds_ == 1 ? long_round_seconds : enough_seconds))
        end_trial();
}

void Tuner::end_trial() {
    const bool wins = fastest_ < winning * best_;
    const bool give_up = fastest_ > hopeless * best_;
    if (wins) best_ = fastest_;
    if (trying_ == Trying::variants) {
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
