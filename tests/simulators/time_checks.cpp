#include "simulators/time_checks.hpp"

#include <cmath>

#include <cxxtest/TestSuite.h>

#include <halogen/simulators/simulator.hpp>

#include "simulators/failures.hpp"

namespace test {

using namespace halogen;

/// Counts its steps and their time, as they reach it from its neighbour. `limit` is the dt, unless
/// it is negative.
struct Stopwatch {
    struct Cell {
        double steps, elapsed, limit;
        HALOGEN_FIELDS(Cell, steps, elapsed, limit)
    };
    static constexpr auto stencil = star<1>(1);

    double first = 0.1, growth = 1;
    float share = 0.2F;
    bool peeks = false;
    HALOGEN_PARAMETERS(Stopwatch, first, growth, share, peeks)
    static constexpr std::tuple help{parameter(&Stopwatch::share, "").above(0).at_most(0.2)};

    Cell initial(const Site<1>& site) const { return {0, 0, site.position.x == 7 ? first : -1}; }
    HALOGEN_FN double stable_dt(const auto& n) const {
        const double limit = n(peeks ? 1 : 0).limit;
        return limit < 0 ? HUGE_VAL : limit;
    }
    HALOGEN_FN Cell update(const auto& n) const {
        return {n(-1).steps + 1, n(-1).elapsed + n.dt(), n(0).limit * growth};
    }
};

namespace {

using Watch = Stopwatch::Cell;

Options ring(Backend backend) { return {.size = {12}, .boundary = "periodic", .backend = backend}; }

}  // namespace

void expect_exact_landings(Backend backend) {
    // The limit grows, so a device queues more steps than it needs: an odd number or an even one.
    for (const double growth : {1., 1.01, 1.1, 0.995}) {
        Simulator sim(Stopwatch{.growth = growth}, ring(backend));
        std::vector<double> times;
        sim.every(Time{2.25}, [&](auto& s) { times.push_back(s.time()); });
        const auto traces = sim.record(&Watch::elapsed, {{3.5}});
        TS_ASSERT(sim.run_to(Time{10}));
        TS_ASSERT_EQUALS(times, (std::vector{2.25, 4.5, 6.75, 9.}));
        TS_ASSERT_EQUALS(sim.time(), 10);

        std::vector<double> expected;
        double now = 0, limit = 0.1;
        for (const double end : {2.25, 4.5, 6.75, 9., 10.})
            for (; now < end - 1e-9; limit *= growth) {
                const double steps = std::ceil((end - now) / limit - 1e-9);
                expected.push_back(now += steps > 16 ? limit : (end - now) / steps);
            }
        TS_ASSERT_EQUALS(sim.step(), std::ssize(expected));
        TS_ASSERT_EQUALS(sim.read(&Watch::steps, sim.grid().box()),
                         std::vector(12, 1. * expected.size()));
        const std::vector<double> recorded = traces.values();
        TS_ASSERT_EQUALS(recorded.size(), expected.size());
        for (std::size_t i = 0; i < std::min(recorded.size(), expected.size()); ++i)
            TS_ASSERT_DELTA(recorded[i], expected[i], 1e-12);

        sim.write(&Watch::limit, {{2}, {3}}, {1e-3});
        sim.run_to(sim.step() + 1);
        TS_ASSERT_EQUALS(sim.dt(), 1e-3);
    }
}

void expect_a_gentle_start_without_limits(Backend backend) {
    Options options = ring(backend);
    options.dt = 2;
    Simulator sim(Stopwatch{.first = -1}, options);
    sim.run_to(Time{5});
    TS_ASSERT_EQUALS(sim.step(), 3);
    sim.run_to(Time{45});  // The shortened steps have not replaced the given dt.
    TS_ASSERT_EQUALS(sim.step(), 23);

    sim.write(&Watch::limit, {{2}, {3}}, {3.});
    const SavedState saved = sim.save();
    for (int attempt = 0; attempt < 2; ++attempt) {
        for (const double dt : {2.2, 2.42, 2.662, 2.9282, 3., 3.}) {
            sim.run_to(sim.step() + 1);
            TS_ASSERT_DELTA(sim.dt(), dt, 1e-12);
        }
        sim.restore(saved);
    }
    expect_failure<InputError>("NaN", [&] { sim.run_to(Time{std::nan("")}); });
}

void expect_no_sliver(Backend backend) {
    const bool is_quick =
        backend == Backend::cpu && detail::Communicator(MPI_COMM_WORLD).size() == 1;
    const Index steps = is_quick ? 1'000'000 : 3000;
    Simulator sim(Stopwatch{}, ring(backend));
    sim.every(Time{70}, [](auto& s) { TS_ASSERT_EQUALS(s.step() % 700, 0); });
    sim.run_to(Time{0.1 * static_cast<double>(steps)});
    TS_ASSERT_EQUALS(sim.step(), steps);
    TS_ASSERT_DELTA(sim.dt(), 0.1, 1e-9);

    // Ten steps of this limit fall short by 2e-9, so eleven share the time.
    Simulator short_of(Stopwatch{.first = 0.01F}, ring(backend));
    short_of.every(1, [](auto& s) { TS_ASSERT_DELTA(s.dt(), 0.1 / 11, 1e-12); });
    short_of.run_to(Time{0.1});
    TS_ASSERT_EQUALS(short_of.step(), 11);
}

void expect_bad_limits_to_be_named(Backend backend) {
    const auto fails = [&](const char* words, Stopwatch model) {
        Simulator sim(model, ring(backend));
        expect_failure<Error>(words, [&] { sim.run_to(1000); });
        TS_ASSERT_EQUALS(sim.max(&Watch::steps), sim.step());
    };
    fails("is NaN at step 1 and time 0.1, first in cell (0)", {.growth = std::nan("")});
    fails("is not positive at step 0 and time 0, first in cell (7)", {.first = 0});
    fails("collapsed to 1e-12 at step 4 and time 1.001, first in cell (7)",
          {.first = 1, .growth = 0.99999e-3});
    fails("offset (1) in stable_dt", {.peeks = true});
}

void expect_bounded_parameters(Backend backend) {
    expect_failure<InputError>("share is 0, but must be above 0 and at most 0.2",
                               [&] { Simulator(Stopwatch{.share = 0}, ring(backend)); });
    Simulator sim(Stopwatch{}, ring(backend));
    for (const float share : {0.2001F, NAN})
        expect_failure<InputError>("share is", [&] { sim.set(&Stopwatch::share, share); });
    TS_ASSERT_EQUALS(sim.model().share, 0.2F);
}

}  // namespace test
