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

    /// The wave at the start is all that the traces depend on, and they do so linearly.
    void test_a_tape_takes_an_adjoint_back() {
        const std::vector<halogen::Point> receivers{{0.2, 3.1}, {9.6, 7.7}};
        halogen::Simulator sim(Echo{}, {.size = {12, 9}});
        const halogen::Box all = sim.grid().box();
        Values start(all.count());
        std::iota(start.begin(), start.end(), -50.F);
        sim.write(&Echo::Medium::kept, all, Values(start.size(), 1));
        sim.write(&Echo::Medium::gain, all, Values(start.size(), 0.4F));
        sim.write(&Echo::Cell::wave, all, start);
        sim.write(decltype(sim)::previous(&Echo::Cell::wave), all, Values(start.size()));
        const auto traces = sim.record(&Echo::Cell::wave, receivers);
        halogen::Tape tape = sim.tape(4e4);
        sim.run_to(40);

        const Values heard = traces.values();
        halogen::Simulator back(Imaging{}, tape);
        tape.go_back(back, {{traces, heard}});
        TS_ASSERT_DELTA(dot(back.read(&Imaging::Cell::bar_wave, all), start) / dot(heard, heard), 1,
                        1e-4);
        TS_ASSERT_LESS_THAN(0, tape.repeated_steps());
        TS_ASSERT_THROWS(tape.go_back(back), const halogen::InputError&);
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
