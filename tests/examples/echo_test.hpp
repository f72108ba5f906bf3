#pragma once

#include <numeric>
#include <random>

#include <cxxtest/TestSuite.h>

#include "../../examples/echo.hpp"

class EchoTest : public CxxTest::TestSuite {
    using Values = std::vector<float>;

public:
    void test_going_backwards_is_the_adjoint() {
        constexpr int nx = 41, ny = 33, steps = 150;
        std::mt19937 random(7);
        const auto draws = [&](std::size_t count, float low, float high) {
            Values values(count);
            for (float& value : values)
                value = low + (high - low) * static_cast<float>(random()) / 0x1p32F;
            return values;
        };
        const std::vector<halogen::Point> shots{{3.3, 0.4}, {20.5, 16.5}},
            receivers{{0, 9.1}, {40.2, 31.7}, {20, 16}};
        const Values kept = draws(std::size_t{nx} * ny, 0.9F, 1),
                     gain = draws(kept.size(), 0.2F, 0.45F);
        const Values x = draws(steps * shots.size(), -1, 1),
                     y = draws(steps * receivers.size(), -1, 1);

        for (const char* boundary : {"fixed:0", "x=periodic,y-=antimirror,y+=mirror"}) {
            halogen::Simulator sim(Echo{}, {.size = {nx, ny}, .boundary = boundary});
            sim.write(&Echo::Medium::kept, sim.grid().box(), kept);
            sim.write(&Echo::Medium::gain, sim.grid().box(), gain);
            const auto run = [&](const auto& from, const Values& samples, const auto& to) {
                sim.reset();
                sim.inject(&Echo::Cell::wave, from, samples);
                const auto traces = sim.record(&Echo::Cell::wave, to);
                sim.run_to(steps);
                return traces.values();
            };
            const Values forward = run(shots, x, receivers);
            const Values backward =
                reversed(run(receivers, reversed(y, receivers.size()), shots), shots.size());
            TS_ASSERT_DELTA(dot(forward, y), dot(x, backward),
                            1e-6 * std::sqrt(dot(forward, forward) * dot(y, y)));
            TS_ASSERT_LESS_THAN(1, std::abs(dot(forward, y)));
        }
    }

    /// The count is Griewank and Walther's, ACM Transactions on Mathematical Software 26 (2000).
    void test_the_fewest_steps_are_taken_again() {
        for (const auto& [count, slots, fewest] :
             {std::array{10, 3, 15}, {100, 5, 316}, {7, 1, 21}, {9, 50, 8}, {1, 1, 0}}) {
            halogen::Simulator sim(Echo{}, {.size = {8, 8}});
            int taken = 0;
            sim.every(2, [&](auto& /*sim*/) { ++taken; });
            halogen::Index next = count;
            go_backwards(sim, count, 2, slots, [&] { TS_ASSERT_EQUALS(sim.step(), 2 * --next); });
            TS_ASSERT_EQUALS(next, 0);
            TS_ASSERT_EQUALS(taken, fewest);
        }
    }

private:
    static double dot(const Values& a, const Values& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0., std::plus{},
                                  std::multiplies<double>{});
    }

    static Values reversed(const Values& rows, std::size_t width) {
        Values turned(rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i)
            turned[rows.size() - (i / width + 1) * width + i % width] = rows[i];
        return turned;
    }
};
