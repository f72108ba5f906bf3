#pragma once

// Which states to keep, so that a run can be gone through backwards with few steps taken again:
// Griewank and Walther, ACM Transactions on Mathematical Software 26 (2000).
//
// Memory is counted in *levels*, each of which holds all fields at one time. A state takes one, or
// two if the model keeps its previous step. But then it takes only one more than the state just
// before it, so that case has a recurrence in place of their binomial coefficients.

#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

class BinomialPlan {
public:
    explicit BinomialPlan(int levels_a_state) : levels_a_state_(levels_a_state) {}

    /// For so many states, of which the first is kept, and so many levels, which include that
    /// one's: how far after it the next to keep lies. That is the last state if no other needs
    /// keeping, as the simulator itself then holds it.
    Index next(Index states, Index levels);

    /// The most states with which no step is taken twice.
    Index without_repeats(Index levels) const {
        return std::max<Index>(levels - levels_a_state_ + 2, 1);
    }

private:
    /// The most states with which no step is taken more than so many times.
    double most_states(Index levels, int times);
    /// No plan for so many states takes fewer.
    double fewest_steps(Index states, Index levels);

    int levels_a_state_;
    std::vector<std::vector<double>> most_states_;  ///< By times, and then by levels.
};

}  // namespace halogen::detail
