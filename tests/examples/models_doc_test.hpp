#pragma once

// Runs the models of docs/models.md, and checks what the page says of them.

#include <cxxtest/TestSuite.h>

#define main heat_main
#include "models_doc.hpp"
#undef main

class ModelsDocTest : public CxxTest::TestSuite {
    static halogen::Box at(int x) { return {{x}, {x + 1}}; }

public:
    void test_array_fields() {
        halogen::Simulator sim(Streaming{}, {.size = {9}});
        sim.write(at(4), {{{1, 2, 3}, 0}});
        sim.run_to(3);
        TS_ASSERT_EQUALS(sim.read(at(1))[0].f[0], 1);
        TS_ASSERT_EQUALS(sim.read(at(4))[0].f[1], 2);
        TS_ASSERT_EQUALS(sim.read(at(7))[0].f[2], 3);
        TS_ASSERT_EQUALS(sim.min(&Streaming::Cell::age), 3);
    }

    void test_a_table_ends_in_zeros() {
        for (const double duration : {0, 10}) {
            halogen::Simulator sim(Heater{.duration = duration}, {.size = {40}, .dt = 0.25});
            sim.run_to(100);
            TS_ASSERT_EQUALS(sim.max(&Heat::Cell::temperature), duration * duration / 2);
        }
        TS_ASSERT_EQUALS(halogen::Table<double>{}[0], 0);
        TS_ASSERT_EQUALS(halogen::Table<double>{7}[-1], 0);
    }

    void test_noise_and_the_inner_solve() {
        halogen::Simulator outer(Langevin{}, {.size = {64, 64}});
        halogen::Simulator inner(Heat{}, {.size = {64, 64}});
        outer.run_to(10);
        TS_ASSERT_DELTA(outer.norm2(&Langevin::Cell::u) / 64, 1, 0.05);
        smooth(outer, inner);
        TS_ASSERT_DELTA(outer.norm_max(&Langevin::Cell::u), 0.4, 0.1);
        TS_ASSERT_DELTA(outer.norm2(&Langevin::Cell::v) / 64, 1, 0.05);
    }

    void test_a_medium() {
        halogen::Simulator sim(Wall{}, {.size = {8}, .boundary = "mirror"});
        sim.run_to(1);
        TS_ASSERT_EQUALS(sim.read(at(4))[0].temperature, 2);
        TS_ASSERT_EQUALS(sim.sum(&Heat::Cell::temperature), 80);
    }

    void test_the_bump_travels() {
        halogen::Simulator sim(String{}, {.size = {20}});
        sim.run_to(7);
        TS_ASSERT_EQUALS(sim.read(at(12))[0].height, 1);
        TS_ASSERT_EQUALS(sim.count(&String::Cell::height), 1);
    }

    void test_the_tide_comes_in() {
        halogen::Simulator sim(Tide{}, {.size = {20}, .boundary = "model"});
        sim.run_to(8);
        TS_ASSERT_DELTA(sim.read(at(2))[0].level, std::sin(5), 1e-15);
    }

    void test_output() {
        halogen::Simulator sim(HeatWithFlux{}, {.size = {8, 4}, .boundary = "mirror"});
        TS_ASSERT_EQUALS(sim.read(&HeatWithFlux::Output::flux, {{4, 1}, {5, 2}}),
                         (std::vector<double>{10, 0}));
    }

    void test_stages() {
        halogen::Simulator sim(Yee{}, {.size = {20}});
        sim.write({{4}, {6}}, {{0, 1}, {1, 0}});
        sim.run_to(7);
        TS_ASSERT_EQUALS(sim.read(at(12))[0].e, 1);
        TS_ASSERT_EQUALS(sim.count(&Yee::Cell::e), 1);
    }

    void test_scratch_and_local_fields() {
        halogen::Simulator sim(Midpoint{}, {.size = {2}, .dt = 0.125, .boundary = "periodic"});
        sim.write(&Midpoint::Cell::u, sim.grid().box(), {1, -1});
        sim.run_to(2);
        const double factor = 1 - 0.5 + 0.5 * 0.5 / 2;  // Of exp(-4 dt), to second order.
        TS_ASSERT_EQUALS(sim.read(at(0))[0].u, factor * factor);
        TS_ASSERT_EQUALS(sim.read(at(0))[0].peak, factor);
    }

    void test_monitors() {
        const SteadyHeat model{};
        halogen::Simulator sim(model, {.size = {8, 4}, .boundary = "mirror"});
        TS_ASSERT(sim.run_until([&](auto& s) { return model.converged(model.monitors(s)); }, 50));
        TS_ASSERT_DELTA(model.monitors(sim).total, 1600, 1e-9);
        TS_ASSERT_DELTA(sim.max(&Heat::Cell::temperature), 50, 1e-5);
    }

    void test_events() { TS_ASSERT_LESS_THAN(0, thermostat()); }
};
