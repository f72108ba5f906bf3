#include <algorithm>
#include <cmath>

#include <halogen/simulators/gradients/binomial.hpp>

namespace halogen::detail {

double BinomialPlan::most_states(Index levels, int times) {
    if (times == 0 || levels < levels_a_state_) return 1;
    if (std::ssize(most_states_) <= times) most_states_.resize(times + 1);
    if (levels < std::ssize(most_states_[times])) return most_states_[times][levels];
    for (int row = 0; row <= times; ++row) {
        std::vector<double>& counts = most_states_[row];
        for (Index held = std::ssize(counts); held <= levels; ++held)
            counts.push_back(
                row == 0 || held < levels_a_state_
                    ? 1
                    : std::max(most_states_[row - 1][held] + counts[held - levels_a_state_],
                               1 + counts[held - 1]));
    }
    return most_states_[times][levels];
}

double BinomialPlan::fewest_steps(Index states, Index levels) {
    const auto count = static_cast<double>(states);
    if (levels < levels_a_state_) return states > 1 ? HUGE_VAL : 0;
    if (levels == levels_a_state_) return count * (count - 1) / 2;
    double steps = 0;
    for (int times = 0; most_states(levels, times) < count; ++times)
        steps += count - most_states(levels, times);
    return steps;
}

Index BinomialPlan::next(Index states, Index levels) {
    if (states <= without_repeats(levels)) return std::min<Index>(states - 1, 1);
    const Index rest = levels - levels_a_state_;
    if (rest <= 0) return states - 1;
    const auto count = static_cast<double>(states);
    int times = 2;
    while (most_states(levels, times) < count) ++times;
    const Index far =
        rest < levels_a_state_
            ? states - 1
            : static_cast<Index>(std::max(1.0, std::min(most_states(levels, times - 1),
                                                        count - most_states(rest, times - 1))));
    // The very next state may take less memory than any other.
    return 1 + fewest_steps(states - 1, levels - 1) < static_cast<double>(far) +
                                                          fewest_steps(far, levels) +
                                                          fewest_steps(states - far, rest)
               ? 1
               : far;
}

}  // namespace halogen::detail
