#pragma once

#include <algorithm>
#include <array>
#include <map>

#include <cxxtest/TestSuite.h>

#include <halogen/simulators/gradients/binomial.hpp>

class BinomialTest : public CxxTest::TestSuite {
    using Index = halogen::Index;

public:
    /// The counts are Griewank and Walther's, ACM Transactions on Mathematical Software 26 (2000).
    void test_the_fewest_steps_are_taken() {
        for (const auto& [states, levels, fewest] :
             {std::array{10, 3, 15}, {100, 5, 316}, {7, 1, 21}, {9, 50, 8}, {1, 1, 0}})
            TS_ASSERT_EQUALS(planned(1, states, levels), fewest);
    }

    void test_against_a_search_of_all_plans() {
        for (const int cost : {1, 2}) {
            fewest_.clear();
            for (Index levels = cost; levels < 14; ++levels) {
                for (Index states = 1; states < 120; ++states) {
                    const Index least = fewest(cost, states, levels);
                    TS_ASSERT_LESS_THAN_EQUALS(least, planned(cost, states, levels));
                    TS_ASSERT_LESS_THAN_EQUALS(planned(cost, states, levels),
                                               cost == 1 ? least : least + least / 15);
                }
            }
        }
    }

private:
    /// The steps to visit all states from the last to the first, which is kept.
    static Index planned(int cost, Index states, Index levels) {
        halogen::detail::BinomialPlan plan(cost);
        Index steps = 0;
        for (Index next = 0; states > 1; states = next) {
            next = plan.next(states, levels);
            const Index left = levels - (next == 1 ? 1 : cost);
            TS_ASSERT(next == states - 1 || left >= cost);
            steps += next + planned(cost, states - next, left);
        }
        return steps;
    }

    Index fewest(int cost, Index states, Index levels) {
        if (states == 1) return 0;
        if (const auto known = fewest_.find({states, levels}); known != fewest_.end())
            return known->second;
        Index least = states - 1 + fewest(cost, states - 1, levels);
        for (Index next = 1; next < states - 1; ++next)
            if (const Index left = levels - (next == 1 ? 1 : cost); left >= cost)
                least = std::min(
                    least, next + fewest(cost, states - next, left) + fewest(cost, next, levels));
        return fewest_[{states, levels}] = least;
    }

    std::map<std::pair<Index, Index>, Index> fewest_;
};
