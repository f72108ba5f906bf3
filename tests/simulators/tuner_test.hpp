#pragma once

// What the tuner chooses, given made-up times.

#include <array>
#include <functional>

#include <cxxtest/TestSuite.h>

#include <halogen/simulators/planning/tuner.hpp>

class TunerTest : public CxxTest::TestSuite {
    using Tuner = halogen::detail::Tuner;

    static auto world() { return halogen::detail::Communicator(MPI_COMM_WORLD); }

    /// A round takes `seconds(variant, steps)`.
    static Tuner tuned(const std::function<double(int, int)>& seconds) {
        Tuner tuner(world(), {1, 1, 1}, 48, {});
        for (auto round = tuner.next(1000); round.timed; round = tuner.next(1000))
            tuner.record(seconds(round.variant, round.steps), seconds(round.variant, round.steps));
        return tuner;
    }

public:
    void test_a_slow_link_gets_a_greater_depth() {
        const auto with_latency = [](double latency) {
            // Wider halos are computed again and again.
            return tuned([=](int /*variant*/, int steps) {
                       return latency + 1e-3 * steps * (1 + 0.05 * steps);
                   })
                .depth();
        };
        TS_ASSERT_EQUALS(with_latency(0.1), 48);
        TS_ASSERT_EQUALS(with_latency(2e-3), 6);
        TS_ASSERT_EQUALS(with_latency(0), 1);
    }

    void test_overlap_is_given_up_only_where_it_costs_time() {
        const auto overlaps = [](double link) {
            Tuner tuner(world(), {1}, 48, {});
            auto round = tuner.next(1000);
            for (; round.timed; round = tuner.next(1000)) {
                const double compute = 1e-3 * round.steps, rims = compute / 5;
                const double seconds =
                    round.overlap ? std::max(compute, link) + rims : compute + link;
                tuner.record(seconds, compute);
            }
            return round.overlap;
        };
        TS_ASSERT(overlaps(0.04));
        TS_ASSERT(!overlaps(1e-4));
    }

    void test_graphs_are_tried_for_short_steps_and_kept_if_faster() {
        const auto takes_graphs = [](double launched, double as_graph) {
            Tuner tuner(world(), {1}, 48, {.graphs = Tuner::Setting::tuned});
            auto round = tuner.next(1000);
            for (; round.timed; round = tuner.next(1000)) {
                TS_ASSERT(!round.as_graph || !round.overlap);
                const double seconds = round.steps * (round.as_graph ? as_graph : launched);
                tuner.record(seconds, seconds);
            }
            return round.as_graph;
        };
        TS_ASSERT(takes_graphs(2e-5, 1e-5));
        TS_ASSERT(!takes_graphs(2e-5, 3e-5));
        TS_ASSERT(!takes_graphs(2e-3, 1e-3));
    }

    void test_each_rank_finds_its_own_variant() {
        const int best = (world().rank() + 1) % 3;
        TS_ASSERT_EQUALS(tuned([=](int variant, int steps) {
                             return steps * (variant == best ? 1e-4 : 2e-4);
                         }).variant(),
                         best);
    }

    void test_a_variant_that_lost_by_chance_comes_back() {
        const int best = world().rank() % 2, outrun = 2;
        Tuner tuner(
            world(), {1, 1, 1}, 48,
            {.tunes_depth = false, .overlap = Tuner::Setting::off, .retimes_variants = true});
        std::array<int, 3> rounds{};
        for (int i = 0; i < 1000; ++i) {
            const Tuner::Round round = tuner.next(1000);
            const bool is_disturbed = ++rounds[round.variant] == 1;
            const double pace = round.variant == outrun ? 3
                                : round.variant != best ? 1.25
                                : is_disturbed          ? 1.5
                                                        : 1;
            if (round.timed) tuner.record(pace * round.steps, pace * round.steps);
            if (i == 2) TS_ASSERT_EQUALS(tuner.variant(), 1 - best);
            TS_ASSERT_EQUALS(tuner.is_tuning(), i < 2);
        }
        TS_ASSERT_EQUALS(tuner.variant(), best);
        TS_ASSERT_LESS_THAN(950, rounds[best]);
        TS_ASSERT_EQUALS(rounds[outrun], 1);
    }
};
