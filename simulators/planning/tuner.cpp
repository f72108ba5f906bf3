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

}  // namespace

Tuner::Tuner(Communicator communicator, std::vector<int> natural_steps, int fixed_variant,
             int max_depth, bool tune_depth)
    : communicator_(std::move(communicator)),
      natural_steps_(std::move(natural_steps)),
      variants_(fixed_variant < 0 ? static_cast<int>(natural_steps_.size()) : 0),
      most_variants_(communicator_.reduce(variants_, MPI_MAX)),
      max_depth_(max_depth),
      tune_depth_(tune_depth),
      depth_(max_depth),
      variant_(std::max(fixed_variant, 0) % static_cast<int>(natural_steps_.size())) {}

void Tuner::start_over(int steps) {
    longest_ = steps;
    depth_ = max_depth_;
    overlap_ = true;
    best_ = untimed;
    if (most_variants_ > 1)
        start_trial(Trying::variants, 0);
    else
        start_trial(Trying::depths, steps);
}

void Tuner::start_trial(Trying trying, int candidate) {
    trying_ =
        trying == Trying::depths && (!tune_depth_ || longest_ == 1) ? Trying::nothing : trying;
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
    if (trying_ == Trying::variants && possible >= steps_)
        return {steps_, candidate_ < variants_ ? candidate_ : variant_, true, true};
    if ((trying_ == Trying::depths || trying_ == Trying::no_overlap) && possible >= candidate_)
        return {candidate_, variant_, true, trying_ == Trying::depths};
    return {std::min(possible, depth_), variant_, false, overlap_};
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
        return start_trial(Trying::depths, longest_);
    }
    if (trying_ == Trying::no_overlap) {
        overlap_ = !wins;
        return start_trial(Trying::nothing, 0);
    }
    if (wins && candidate_ < longest_) depth_ = candidate_;
    if (give_up || candidate_ == 1)
        return start_trial(Trying::no_overlap, std::min(depth_, longest_));
    start_trial(Trying::depths, next_depth());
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
