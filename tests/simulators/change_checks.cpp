#include "simulators/change_checks.hpp"

#include <atomic>
#include <cmath>

#include <cxxtest/TestSuite.h>

#include <halogen/simulators/simulator.hpp>
#include <halogen/storage/storage.hpp>

#include "simulators/failures.hpp"

namespace test {

using namespace halogen;

/// Each cell gains its power in a step. `sum` adds up the previous level of `heat`.
struct Heater {
    struct Cell {
        double heat, sum;
        HALOGEN_FIELDS(Cell, heat, sum)
    };
    struct Medium {
        double power;
        float size;
        HALOGEN_FIELDS(Medium, power, size)
    };
    static constexpr auto stencil = star<1>(1);
    static constexpr bool remembers_previous = true;
    static constexpr int max_fused_steps = 0;
    static inline std::atomic<Index> media_made = 0;

    double watts = 1, gain = 1, start = 0;
    int spot = -1;
    HALOGEN_PARAMETERS(Heater, watts, gain, start, spot)
    double unlisted = 0;

    Medium medium(const Site<1>& site) const {
        ++media_made;
        return {watts, site.position.x == spot ? 2.F : 1.F};
    }
    Cell initial(const Site<1>& /*site*/) const { return {start, 0}; }
    HALOGEN_FN Cell update(const auto& n) const {
        return {n(0).heat + gain * n.medium(1).power, n(0).sum + n.previous().heat};
    }
};

namespace {

using Heated = Simulator<Heater>;
constexpr auto heat = &Heater::Cell::heat, heat_sum = &Heater::Cell::sum;
constexpr auto power = &Heater::Medium::power;

Options wire(Backend backend) { return {.size = {12}, .boundary = "periodic", .backend = backend}; }

template <Space Where>
void expect_views_to_follow(Heated& sim) {
    const auto first_of = [](const auto& view) {
        double value = 0;
        deep_copy(View<double, 1, Space::host>(&value, 1), subview(view, Range{0, 1}));
        return value;
    };
    const auto cells = sim.view<Where>(heat), powers = sim.view<Where>(power);
    deep_copy(cells, 10);
    sim.every(1, [&](Heated& s) { TS_ASSERT_EQUALS(first_of(cells), s.max(heat)); });
    sim.run_to(3);
    TS_ASSERT_EQUALS(first_of(cells), 13);
    TS_ASSERT_EQUALS(sim.min(Heated::previous(heat)), 12);
    TS_ASSERT_EQUALS(sim.min(heat_sum), 10 + 10 + 11);

    // The power is read across the cuts, so its halos must follow too.
    deep_copy(cells, 20);
    deep_copy(powers, 5);
    sim.run_to(4);
    TS_ASSERT_EQUALS(sim.sum(heat), 12 * 25);
    sim.reset();
    TS_ASSERT_EQUALS(first_of(cells), 0);
}

}  // namespace

void expect_media_to_follow_parameters(Backend backend) {
    Heated sim(Heater{}, wire(backend));
    TS_ASSERT_EQUALS(sim.max(heat), 0);
    sim.set(&Heater::watts, 2);
    sim.set(&Heater::start, 100);
    sim.run_to(10);
    sim.set(&Heater::watts, 5);
    sim.run_to(11);
    TS_ASSERT_EQUALS(sim.sum(heat), 12 * 125);

    // Changes that `medium` does not read cost no pass over the grid, and hide no later ones.
    const Index made = Heater::media_made;
    for (const double gain : {2, 3, 1}) sim.set(&Heater::gain, gain);
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
    TS_ASSERT_EQUALS(Heater::media_made - made, 0);
#endif
    static_cast<void>(made);
    for (const int spot : {14, 13, 12, 11}) sim.set(&Heater::spot, spot);
    TS_ASSERT_EQUALS(sim.sum(&Heater::Medium::size), 13);

    sim.write(power, {{11}, {12}}, {7});
    expect_failure<InputError>("the medium power", [&] { sim.set(&Heater::watts, 6); });
    TS_ASSERT_EQUALS(sim.model().watts, 5);
    sim.set(&Heater::spot, -1);
    TS_ASSERT_EQUALS(sim.sum(&Heater::Medium::size), 12);
    TS_ASSERT_EQUALS(sim.sum(power), 11 * 5 + 7);
}

void expect_sources_to_start_now(Backend backend) {
    Heated sim(Heater{.watts = 0}, wire(backend));
    sim.run_to(10);
    sim.inject(heat, {{3.5}}, {100});
    expect_failure<InputError>("its own name", [&] { sim.inject(heat, {{8.5}}, {100}); });
    sim.run_to(20);
    TS_ASSERT_EQUALS(sim.sum(heat), 100);

    sim.inject(heat, {{8.5}}, {7});
    sim.reset();
    sim.run_to(1);
    TS_ASSERT_EQUALS(sim.sum(heat), 7);

    detail::Simulation& simulation = sim;
    for (const double second : {10, 20})
        simulation.renew_sources([&] { sim.inject(heat, {{8.5}}, {1, second}); });
    sim.run_to(5);
    TS_ASSERT_EQUALS(sim.sum(heat), 27);
}

void expect_views_to_follow_the_cells(Backend backend) {
    Heated sim(Heater{}, wire(backend));
    if (backend == Backend::cpu) return expect_views_to_follow<Space::host>(sim);
    expect_views_to_follow<Space::device>(sim);
}

void expect_events_to_be_removed(Backend backend) {
    EventHandle once, other;
    {
        Heated sim(Heater{}, wire(backend));
        once = sim.every(2, [&](Heated& s) {
            ++s.value("once");
            once.remove();
        });
        other = sim.every(1, [](Heated& s) { ++s.value("other"); });
        sim.run_to(6);
        other.remove();
        sim.run_to(9);
        TS_ASSERT_EQUALS(sim.value("once"), 1);
        TS_ASSERT_EQUALS(sim.value("other"), 6);
        other = sim.every(1, [](Heated& /*s*/) {});
        TS_ASSERT(other.is_active() && !once.is_active());
    }
    other.remove();
    TS_ASSERT(!other.is_active());
}

void expect_events_to_go_on_after_an_exception(Backend backend) {
    struct Logging : detail::Recorder {
        explicit Logging(std::string& log) : log(log) {}
        detail::Phase phase() const override { return detail::Phase::snapshot; }
        void record(detail::RunView run) override { log += std::to_string(run.record.step); }
        void finish_failed(detail::RunView /*run*/) override { log += "!"; }
        std::string& log;
    };
    Heated sim(Heater{}, wire(backend));
    std::string log;
    sim.every(2, [&](Heated& /*s*/) { log += "a"; });
    sim.every(4, [](Heated& /*s*/) { throw Error("once"); });
    sim.every(2, [&](Heated& /*s*/) { log += "b"; });
    sim.every(2, Logging(log));
    expect_failure<Error>("once", [&] { sim.run_to(6); });
    sim.run_to(6);
    TS_ASSERT_EQUALS(log, "ab2a!b4ab6");
}

void expect_short_runs_to_be_guarded(Backend backend) {
    Heated first(Heater{.gain = HUGE_VAL}, wire(backend));
    expect_failure<Error>("heat became NaN or infinite", [&] { first.run_to(3); });
    TS_ASSERT_EQUALS(first.max(heat), HUGE_VAL);

    const std::function<void(Heated&)> looks[]{[](Heated& s) { s.read(heat, s.grid().box()); },
                                               [](Heated& s) { s.sum(heat); },
                                               [](Heated& s) { s.sum(heat, Along{.x = true}); },
                                               [](Heated& s) {
                                                   const auto traces = s.record(heat, {{0.5}});
                                                   s.run_to(102);
                                               }};
    for (const auto& look : looks) {
        Heated sim(Heater{}, wire(backend));
        sim.run_to(100);
        sim.set(&Heater::gain, HUGE_VAL);
        sim.run_to(101);
        expect_failure<Error>("between steps 100 and 10", [&] { look(sim); });
    }
}

void expect_a_previous_level_to_hold_dt(Backend backend) {
    Heated sim(Heater{}, wire(backend));
    sim.set_dt(0.5);
    sim.run_to(4);
    sim.restore(sim.save());
    sim.set_dt(0.5);
    expect_failure<InputError>("previous level of heat", [&] { sim.set_dt(0.25); });
    for (const auto field : {heat, heat_sum}) sim.copy(Heated::previous(field), sim, field);
    sim.set_dt(0.25);
    sim.run_to(8);
    TS_ASSERT_EQUALS(sim.time(), 3);
}

void expect_ranks_to_agree(Backend backend) {
    Heated sim(Heater{}, wire(backend));
    if (detail::Communicator(MPI_COMM_WORLD).size() == 1) return;
    const double own = sim.rank() + 1;
    expect_failure<InputError>("the parameter watts is 2 here, but 1 on rank 0",
                               [&] { Heated(Heater{.watts = own}, wire(backend)); });
    Options options = wire(backend);
    options.seed = sim.rank();
    expect_failure<InputError>("the seed", [&] { Heated(Heater{}, options); });
    expect_failure<InputError>("the parameter gain", [&] { sim.set(&Heater::gain, own); });
    expect_failure<InputError>("the value for set", [&] { sim.set(&Heater::unlisted, own); });
    expect_failure<InputError>("dt is 2 here", [&] { sim.set_dt(own); });
    expect_failure<InputError>("samples", [&] { sim.inject(heat, {{3.5}}, {own}); });
    sim.run_to(2);
    TS_ASSERT_EQUALS(sim.sum(heat), 24);
}

void expect_calls_for_each_member(Backend backend) {
    using Numbers = std::vector<double>;
    const Box first{{}, {1}};
    Heated sim(std::vector<Heater>{{.watts = 1}, {.watts = 2}, {.watts = 3}}, wire(backend));
    TS_ASSERT_EQUALS(sim.members(), 3);
    TS_ASSERT_EQUALS(sim.read(power, first), (Numbers{1, 2, 3}));

    // Member 0's cells are written, but the others must still follow their parameters.
    sim.each_member([&](int member) {
        TS_ASSERT_EQUALS(sim.model().watts, member + 1);
        if (member == 0) sim.write(heat, first, {50});
        if (member == 1) sim.write(power, {{1}, {2}}, {7});
        if (member == 2) sim.set(&Heater::watts, 4);
        sim.set(&Heater::start, 10 * member);
        sim.value("own") = member;
    });
    sim.inject(heat, {{0.5}}, {100}, {.interpolation = Interpolation::nearest});
    const auto traces = sim.record(heat, {{0.5}, {5.5}});
    sim.run_to(2);
    TS_ASSERT_EQUALS(traces.values(),
                     (Numbers{151, 1, 117, 12, 124, 24, 152, 2, 124, 14, 128, 28}));
    TS_ASSERT_EQUALS(sim.min(heat, Along{.x = true}), (Numbers{2, 14, 28}));
    Numbers most;
    sim.each_member([&](int /*member*/) { most.push_back(sim.max(heat) + sim.value("own")); });
    TS_ASSERT_EQUALS(most, (Numbers{152, 125, 130}));

    sim.write(heat, first, {5});
    TS_ASSERT_EQUALS(sim.read(heat, first), (Numbers{5, 5, 5}));
    sim.write(heat, first, {6, 7, 8});
    TS_ASSERT_EQUALS(sim.read(first)[2].heat, 8);
    TS_ASSERT_THROWS(sim.write(heat, first, {6, 7}), const InputError&);
    TS_ASSERT_THROWS(sim.max(heat), const InputError&);
    TS_ASSERT_THROWS(sim.set(&Heater::watts, 9), const InputError&);
    TS_ASSERT_THROWS(sim.each_member([&](int /*member*/) { sim.run_to(3); }), const Error&);
    TS_ASSERT_THROWS(sim.each_member([&](int /*member*/) { sim.inject(heat, {{1.5}}, {1}); }),
                     const InputError&);
    TS_ASSERT_EQUALS(sim.read(heat, first), (Numbers{6, 7, 8}));
}

}  // namespace test
