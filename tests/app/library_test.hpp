#pragma once

// The corners of docs/api.md: going back in time, and copying what is not stored.

#include <filesystem>

#include <cxxtest/TestSuite.h>
#include <unistd.h>

#include <halogen/halogen.hpp>

struct Leapfrog {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    struct Output {
        double slope;
        HALOGEN_FIELDS(Output, slope)
    };
    static constexpr auto stencil = halogen::star<1>(1);
    static constexpr bool remembers_previous = true;

    Cell initial(const halogen::Site<1>& site) const { return {site.random()}; }
    HALOGEN_FN Cell update(const auto& n) const {
        return Cell{n.previous().u - n.dt() * (n(1).u - n(-1).u)};
    }
    HALOGEN_FN Output output(const auto& n) const { return Output{n(1).u - n(0).u}; }
};

class LibraryTest : public CxxTest::TestSuite {
    using Sim = halogen::Simulator<Leapfrog>;
    static constexpr auto u = &Leapfrog::Cell::u;
    static constexpr auto slope = &Leapfrog::Output::slope;

    static halogen::Options options(double dt = 0.5) { return {.size = {50}, .dt = dt}; }
    static std::vector<double> cells(Sim& sim) { return sim.read(u, sim.grid().box()); }
    static halogen::detail::Communicator world() {
        return halogen::detail::Communicator(MPI_COMM_WORLD);
    }

    std::string folder;
    std::vector<double> at_step_30;

public:
    /// Leaves a checkpoint of step 10.
    void setUp() override {
        folder = std::filesystem::temp_directory_path() /
                 ("halogen-library-" + std::to_string(world().broadcast(getpid())));
        Sim sim(Leapfrog{}, options());
        sim.run_to(10);
        halogen::Checkpoints checkpoints(folder);
        checkpoints.record(sim);
        checkpoints.finish(sim);
        sim.run_to(30);
        at_step_30 = cells(sim);
    }

    void tearDown() override {
        const auto ranks = world();
        ranks.barrier();
        if (ranks.rank() == 0) std::filesystem::remove_all(folder);
        ranks.barrier();
    }

    void test_restart_takes_the_checkpoints_dt_unless_another_is_given() {
        Sim other(Leapfrog{}, options(0.25));
        TS_ASSERT_THROWS(halogen::restart(other, folder), const halogen::InputError&);
        Sim sim(Leapfrog{}, {.size = {50}});
        TS_ASSERT(halogen::restart(sim, folder));
        TS_ASSERT_EQUALS(sim.dt(), 0.5);
        sim.run_to(30);
        TS_ASSERT_EQUALS(cells(sim), at_step_30);
    }

    void test_restart_after_stepping_goes_back() {
        Sim sim(Leapfrog{}, {.size = {50}});
        sim.every(10, [](Sim& s) { s.value("events") += 1; });
        sim.run_to(47);
        TS_ASSERT(halogen::restart(sim, folder));
        TS_ASSERT_EQUALS(sim.step(), 10);
        sim.run_to(30);
        TS_ASSERT_EQUALS(cells(sim), at_step_30);
        TS_ASSERT_EQUALS(sim.value("events"), 2);
    }

    void test_restart_is_refused_once_a_recorder_has_started() {
        Sim sim(Leapfrog{}, options());
        sim.every(1, halogen::Probes(folder + "/probes", {{3.5}}));
        TS_ASSERT(halogen::restart(sim, folder));
        sim.run_to(20);
        TS_ASSERT_THROWS(halogen::restart(sim, folder), const halogen::Error&);
        sim.run_to(30);
        TS_ASSERT_EQUALS(cells(sim), at_step_30);
    }

    void test_restart_is_refused_in_an_event() {
        Sim sim(Leapfrog{}, options());
        sim.every(5, [&](Sim& s) { halogen::restart(s, folder); });
        TS_ASSERT_THROWS(sim.run_to(8), const halogen::Error&);
        TS_ASSERT_EQUALS(sim.step(), 5);
    }

    void test_run_to_the_past_takes_no_step() {
        Sim sim(Leapfrog{}, options());
        sim.run_to(30);
        TS_ASSERT(sim.run_to(10));
        TS_ASSERT(sim.run_to(halogen::Time{1}));
        TS_ASSERT_EQUALS(sim.step(), 30);
        TS_ASSERT_EQUALS(cells(sim), at_step_30);
    }

    void test_copy_from_an_output_field() {
        Sim sim(Leapfrog{}, options()), other(Leapfrog{}, options());
        sim.run_to(30);
        other.copy(u, sim, slope);
        TS_ASSERT_EQUALS(cells(other), sim.read(slope, sim.grid().box()));
        TS_ASSERT_THROWS(sim.copy(u, sim, slope), const halogen::InputError&);
        TS_ASSERT_THROWS(sim.copy(slope, other, u), const halogen::InputError&);
        TS_ASSERT_EQUALS(cells(sim), at_step_30);
    }
};
