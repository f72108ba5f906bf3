#pragma once

// Runs the models of docs/models.md, and checks what the page says of them.

#include <filesystem>

#include <cxxtest/TestSuite.h>
#include <unistd.h>

#define main heat_main
#include "models_doc.hpp"
#undef main

class ModelsDocTest : public CxxTest::TestSuite {
    static halogen::Box at(int x) { return {{x}, {x + 1}}; }

    /// What `thermostat` does, without Halogen.
    static int plain_thermostat() {
        std::array<std::array<double, 32>, 32> now{};
        for (auto& row : now) std::fill_n(row.begin(), 16, 100);
        int heatings = 0;
        for (int step = 1; step <= 1000; ++step) {
            const auto old = [before = now](int x, int y) {
                return before[std::clamp(y, 0, 31)][std::clamp(x, 0, 31)];
            };
            for (int y = 0; y < 32; ++y)
                for (int x = 0; x < 32; ++x)
                    now[y][x] += (step <= 500 ? 0.2 : 0.1) *
                                 ((old(x - 1, y) + old(x + 1, y)) +
                                  (old(x, y - 1) + old(x, y + 1)) - 4 * old(x, y));
            if (step % 10 != 0 || now[0][0] >= 90) continue;
            now[0][0] = now[0][1] = 100;
            ++heatings;
        }
        return heatings;
    }

public:
    void test_a_self_chosen_step_is_the_least_limit() {
        halogen::Simulator sim(Burgers{}, {.size = {20}, .spacing = {3}});
        sim.write(&Burgers::Cell::u, at(3), {4.0});
        sim.run_to(1);
        TS_ASSERT_EQUALS(sim.time(), 0.5 * 3 / 4);
    }

    void test_independent_noises_do_not_covary() {
        halogen::Simulator sim(Langevin{}, {.size = {4, 3}});
        const std::vector<double> found = stresses(sim);
        TS_ASSERT_EQUALS(found.size(), 12U);
        for (const double covariance : found) TS_ASSERT_DELTA(covariance, 0, 0.3);
    }

    void test_a_list_of_reads_changes_no_result() {
        const auto after_nine_steps = []<class Model>(Model model) {
            halogen::Simulator sim(model, {.size = {20}, .boundary = "mirror"});
            sim.write(&Yee::Cell::e, at(3), {1.F});
            sim.run_to(9);
            return sim.read(&Yee::Cell::h, sim.grid().box());
        };
        TS_ASSERT_EQUALS(after_nine_steps(ListedYee{}), after_nine_steps(Yee{}));
    }

    void test_each_component_flies_in_its_direction() {
        halogen::Simulator sim(FreeFlight{}, {.size = {9, 9}});
        sim.write(&FreeFlight::Cell::f, {{4, 4}, {5, 5}}, std::vector(9, 1.F));
        sim.run_to(3);
        for (int i = 0; i < 9; ++i) {
            const auto [x, y, z] = FreeFlight::Lattice::direction(i);
            const halogen::Coord cell{4 + 3 * x, 4 + 3 * y};
            TS_ASSERT_EQUALS(sim.read({cell, cell + halogen::Coord{1, 1}})[0].f[i], 1);
        }
    }

    void test_array_fields() {
        halogen::Simulator sim(Streaming{}, {.size = {9}});
        sim.write(at(4), {{{1, 2, 3}, 0}});
        sim.run_to(3);
        TS_ASSERT_EQUALS(sim.read(at(1))[0].f[0], 1);
        TS_ASSERT_EQUALS(sim.read(at(4))[0].f[1], 2);
        TS_ASSERT_EQUALS(sim.read(at(7))[0].f[2], 3);
        TS_ASSERT_EQUALS(sim.min(&Streaming::Cell::age), 3);
    }

    void test_named_states() {
        using enum Fuse::State;
        constexpr auto state = &Fuse::Cell::state;
        halogen::Simulator sim(Fuse{}, {.size = {6}, .boundary = "x-=fixed:2"});
        sim.write(state, at(5), {ash});
        sim.run_to(3);
        TS_ASSERT(sim.read(state, sim.grid().box()) ==
                  std::vector({ash, ash, flame, cord, cord, ash}));
        TS_ASSERT_EQUALS(sim.count(state), 3);
        TS_ASSERT_EQUALS(sim.sum(state), 4);

        halogen::Simulator other(Fuse{}, {.size = {6}});
        other.copy(state, sim, state);
        other.write(at(0), {{flame}});
        other.run_to(1);
        TS_ASSERT(other.read(at(3))[0].state == flame && other.read(at(0))[0].state == ash);
        TS_ASSERT_THROWS(halogen::Simulator(Fuse{}, {.size = {6}, .boundary = "fixed:0.5"}),
                         const halogen::InputError&);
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
        halogen::Simulator sim(Tide{}, {.size = {20}});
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

    void test_terms() {
        halogen::Simulator sim(Seepage{}, {.size = {3}, .dt = 0.25});
        sim.write(&Seepage::Medium::log_k, sim.grid().box(), {0, 0, 0});
        sim.write(at(1), {{8}});
        sim.run_to(1);
        TS_ASSERT_EQUALS(sim.read(&Seepage::Cell::head, sim.grid().box()),
                         (std::vector<double>{2, 4, 2}));
    }

    void test_active_cells() {
        halogen::Simulator sim(Tissue{}, {.size = {4, 1}});
        sim.write(&Tissue::Medium::living, {{2, 0}, {3, 1}}, {1});
        sim.run_to(1);
        TS_ASSERT_EQUALS(sim.read(&Tissue::Cell::temperature, sim.grid().box()),
                         (std::vector<double>{100, 100, 20, 0}));
    }

    void test_layers() {
        halogen::Simulator sim(Drain{}, {.size = {6}});
        sim.write(at(0), {{8, 5}});
        sim.run_to(5);
        TS_ASSERT_EQUALS(sim.read(&Drain::Cell::lost, sim.grid().box()),
                         (std::vector<float>{0, 0, 0, 0, 4, 2}));
        TS_ASSERT_EQUALS(sim.sum(&Drain::Cell::water), 2);
    }

    void test_an_inner_solve_under_run() {
        const std::string folder = std::filesystem::temp_directory_path() /
                                   ("halogen-smoothed-" + std::to_string(getpid()));
        std::string name = "smoothed", output = "--output=" + folder, saves = "--max-time=1h";
        char* arguments[] = {name.data(), output.data(), saves.data()};
        TS_ASSERT_EQUALS(smoothed_noise(3, arguments), 0);

        halogen::Simulator result(Langevin{}, {.size = {32, 32}});
        TS_ASSERT(halogen::restart(result, folder));
        std::filesystem::remove_all(folder);
        TS_ASSERT_EQUALS(result.step(), 30);
        TS_ASSERT_DELTA(result.norm_max(&Langevin::Cell::u), 0.4, 0.1);
        TS_ASSERT_LESS_THAN(2, result.norm_max(&Langevin::Cell::v));
    }

    void test_monitors() {
        const SteadyHeat model{};
        halogen::Simulator sim(model, {.size = {8, 4}, .boundary = "mirror"});
        TS_ASSERT(sim.run_until([&](auto& s) { return model.converged(model.monitors(s)); }, 50));
        TS_ASSERT_DELTA(model.monitors(sim).total, 1600, 1e-9);
        TS_ASSERT_DELTA(sim.max(&Heat::Cell::temperature), 50, 1e-5);
    }

    void test_events() { TS_ASSERT_EQUALS(thermostat(), plain_thermostat()); }
};
