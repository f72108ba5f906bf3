#pragma once

// The choices of how to run: depth, cuts, threads and GPUs.

#include <chrono>
#include <thread>

#include <halogen/fields/points/traces.hpp>
#include <halogen/simulators/planning/balance.hpp>
#include <halogen/simulators/planning/field_plan.hpp>
#include <halogen/simulators/planning/resources/devices.hpp>
#include <halogen/simulators/planning/resources/resources.hpp>
#include <halogen/simulators/planning/setup.hpp>
#include <halogen/storage/storage.hpp>

#include "simulators/cases.hpp"

class PlanningTest : public CxxTest::TestSuite {
    using Options = halogen::Options;

    static halogen::detail::Decomposition shares(const char* name, const Options& options,
                                                 int ranks) {
        using namespace halogen::detail;
        const ModelType& type = test::from_zoo(name).type();
        const Boundaries boundaries = make_boundaries(type, options.boundary);
        return decompose(type, make_spacetime(type, options, boundaries).geometry, boundaries,
                         options, ranks);
    }

    static std::string faces_of(const char* name, const std::string& option) {
        using namespace halogen::detail;
        return boundaries_text(make_boundaries(test::from_zoo(name).type(), option), 2);
    }

public:
    void test_the_function_boundary_is_the_default() {
        const char* const with = "Leapfrog<2, 2>";
        TS_ASSERT_EQUALS(faces_of("Lopsided<double, 2, 1, false>", ""), "fixed:0");
        TS_ASSERT_EQUALS(faces_of(with, ""), "model");
        TS_ASSERT_EQUALS(faces_of(with, "x=mirror"), "x=mirror,y=model");
        TS_ASSERT_EQUALS(faces_of(with, "x=model"), "x=model,y=fixed:0");
        TS_ASSERT_EQUALS(faces_of(with, "periodic"), "periodic");
        TS_ASSERT_EQUALS(faces_of(with, "mirror, no-model"), "mirror");
        for (const char* unused : {"fixed:0", "x=periodic,y=mirror", "model,mirror"})
            TS_ASSERT_THROWS(faces_of(with, unused), const halogen::InputError&);
    }

    void test_a_changed_or_saved_boundary_keeps_its_other_faces() {
        using namespace halogen::detail;
        const char* const with = "Leapfrog<2, 2>";
        const ModelType& type = test::from_zoo(with).type();
        TS_ASSERT_EQUALS(faces_of(with, changed_boundary(type, "", "y=mirror")),
                         "x=model,y=mirror");
        TS_ASSERT_EQUALS(faces_of(with, changed_boundary(type, "mirror,no-model", "y=fixed:1")),
                         "x=mirror,y=fixed:1");
        TS_ASSERT_THROWS(faces_of(with, changed_boundary(type, "x=model", "x=mirror")),
                         const halogen::InputError&);
        TS_ASSERT_EQUALS(faces_of(with, boundary_option(type, {})), "fixed:0");
    }

    void test_depth_shrinks_to_the_thinnest_split_only() {
        TS_ASSERT_EQUALS(
            shares("Leapfrog<2, 2>", {.size = {100, 21}, .depth = 9, .ranks = {1, 2}}, 2).max_depth,
            5);
        TS_ASSERT_EQUALS(
            shares("Leapfrog<2, 2>", {.size = {100, 1}, .boundary = "periodic", .depth = 9}, 2)
                .max_depth,
            9);
    }

    void test_memory_is_two_copies_and_halos() {
        using namespace halogen::detail;
        const auto overhead = [](const char* name, halogen::Coord size, int bytes,
                                 halogen::Space space) {
            const ModelType& type = test::from_zoo(name).type();
            const auto plan = shares(name, {.size = size}, 1);
            const auto used = bytes_of(
                lay_out_grids(plan_storage(type, plan.partition.whole(), {}, plan.max_depth, true),
                              plan.partition, Halo(plan.partition, 0, plan.loopback)),
                space);
            return static_cast<double>(used) / (2.0 * bytes * size.x * size.y * size.z);
        };
        TS_ASSERT_DELTA(
            overhead("Lopsided<double, 2, 1, false>", {16384, 16384, 1}, 8, halogen::Space::device),
            1.005, 0.005);
        TS_ASSERT_DELTA(
            overhead("Lopsided<float, 3, 1, false>", {768, 768, 768}, 4, halogen::Space::device),
            1.03, 0.03);
        TS_ASSERT_DELTA(
            overhead("Lopsided<float, 3, 1, false>", {384, 384, 384}, 4, halogen::Space::host),
            1.03, 0.03);
    }

    void test_cuts_follow_speed() {
        using halogen::detail::balanced_cuts;
        TS_ASSERT_EQUALS(balanced_cuts({0, 60, 120}, {1, 2}, 1), (std::vector{0, 80, 120}));
        // The first rank was slow because it had all the active cells.
        const std::vector<double> work{8, 2, 3, 3, 1, 1, 1, 1};
        TS_ASSERT_EQUALS(balanced_cuts({0, 4, 8}, {16, 4}, 1, work), (std::vector{0, 2, 8}));
        TS_ASSERT_EQUALS(balanced_cuts({0, 40, 80, 120}, {1, 1000, 1000}, 10),
                         (std::vector{0, 100, 110, 120}));
    }

    void test_a_gain_within_the_noise_moves_nothing() {
        const halogen::detail::Communicator world(MPI_COMM_WORLD);
        const auto plan = shares("Walk", {.size = {1000, 1000}}, world.size());
        const auto proposal = [&](double slowest) {
            return propose_balance(world, plan.partition, world.rank() == 0 ? slowest : 1, 4);
        };
        TS_ASSERT(!proposal(1.03));
        TS_ASSERT_EQUALS(proposal(2).has_value(), world.size() > 1);
    }

    void test_threads_are_a_fair_share() {
        using halogen::detail::thread_share;
        TS_ASSERT_EQUALS(thread_share(std::vector(12, 3)), 4);  // Unbound ranks.
        TS_ASSERT_EQUALS(thread_share(std::vector(6, 1)), 6);   // A socket of its own.
        TS_ASSERT_EQUALS(thread_share(std::vector(2, 7)), 1);
    }

    void test_ranks_spread_over_the_gpus() {
        using halogen::detail::device_for;
        // It is the place on the node that counts, so round-robin hosts are no different.
        for (int index = 0; index < 4; ++index) {
            TS_ASSERT_EQUALS(device_for({4, index}), index);
            TS_ASSERT_EQUALS(device_for({1, index}), 0);  // The scheduler shows each rank its own.
            TS_ASSERT_EQUALS(device_for({2, index}), index % 2);
            TS_ASSERT_EQUALS(
                device_for({.visible = 4, .place = index, .in_use = 0, .crowded = true}), index);
        }
    }

    void test_a_chosen_gpu_is_taken() {
        using halogen::detail::device_for;
        TS_ASSERT_EQUALS(device_for({.visible = 4, .place = 3, .in_use = 0}), 0);
        TS_ASSERT_EQUALS(device_for({.visible = 4, .place = 3, .asked = 1, .in_use = 2}), 1);
        TS_ASSERT_EQUALS(
            device_for({.visible = 4, .place = 3, .held = 0, .in_use = 0, .crowded = true}), 0);
        TS_ASSERT_THROWS(device_for({.visible = 4, .asked = 4}), const halogen::InputError&);
        TS_ASSERT_THROWS(device_for({.visible = 4, .asked = 1, .held = 2}),
                         const halogen::InputError&);
    }
};

namespace test {

/// Rank 0, always on the CPU, sleeps in its kernel.
inline void expect_balancing_to_keep_the_bits(Backend backend, const char* name,
                                              Transport transport = Transport::automatic) {
    static ModelType slowed;
    static Kernel real = nullptr;
    const ModelInstance& original = from_zoo(name);
    slowed = original.type();
    Kernel& kernel =
        (slowed.layers.empty() ? slowed.cpu.ways[0].stages : slowed.cpu.stages_in_layers)[0];
    real = kernel;
    if (world_rank() == 0)
        kernel = [](const Launch& launch) {
            std::this_thread::sleep_for(std::chrono::microseconds(20 * launch.box.count()));
            real(launch);
        };
    const ModelInstance model(slowed, original.data());
    Options options{.size = {40, 30 * world_size()},  // Well over the widest halo for each rank.
                    .boundary = "x=mirror,y-=model,y+=fixed:2",
                    .depth = 2,
                    .transport = transport,
                    .balance_every = 10};
    if (slowed.layers.empty()) options.boundary += ",x=periodic";
    options.backend = world_rank() == 0 ? Backend::cpu : backend;
    options.threads = 1;

    Simulation balanced(model, options);
    const Index before = balanced.fields().owned().count();
    const GivenPoints given = Cases(backend, 3).points(model, options, true);
    const auto listen = [&](Simulation& simulation) {
        for (Source source : given.sources) {
            source.options.first_step = 40;
            simulation.inject(source);
        }
        return Recording::start(simulation, given.records[0]);
    };
    const auto traces = listen(balanced);
    EventLoop(balanced).run({1});
    const auto saved = balanced.save();
    EventLoop(balanced).run({50});
    balanced.restore(saved.get());  // Into other cuts.
    EventLoop(balanced).run({100});
    TS_ASSERT_LESS_THAN(0, balanced.info().rebalancings);
    if (world_rank() == 0) TS_ASSERT_LESS_THAN(balanced.fields().owned().count(), before);

    options.balance_every = 0;
    options.backend = Backend::cpu;
    options.communicator = MPI_COMM_SELF;
    Simulation serial(original, options);
    const auto serial_traces = listen(serial);
    EventLoop(serial).run({100});
    TS_ASSERT(traces->values() == serial_traces->values());
    const std::vector<FieldInfo>& fields = balanced.fields().schema().fields;
    for (int field = 0; field < std::ssize(fields); ++field)
        TS_ASSERT(fields[field].role == FieldRole::scratch ||
                  balanced.fields().gather(field, balanced.geometry().box()) ==
                      serial.fields().gather(field, balanced.geometry().box()));
}

}  // namespace test

class BalanceTest : public CxxTest::TestSuite {
public:
    void test_cells_leave_a_slow_rank() {
        for (const char* name : {"Staged<2, true>", "Coated<2, true>", "MaskedTermed<2, 2, 130u>"})
            test::expect_balancing_to_keep_the_bits(halogen::Backend::cpu, name);
    }
};

class BalanceGpuTest : public CxxTest::TestSuite {
public:
    void test_cells_leave_a_slow_rank() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        for (const char* name : {"Staged<2, true>", "Coated<2, true>", "MaskedTermed<2, 2, 130u>"})
            test::expect_balancing_to_keep_the_bits(halogen::Backend::cuda, name);
    }
};

class CrampedGpuTest : public CxxTest::TestSuite {
public:
    /// Fused, the model has five arrays of 151 MB, and otherwise three.
    void test_a_grid_without_room_to_fuse_takes_single_steps() {
        using namespace test;
        if (device_count() == 0) TS_SKIP("there is no GPU");
        const auto outcome = [] {
            Simulation simulation(from_zoo("Leapfrog<2, 2>"),
                                  Options{.size = {6144, 6144}, .backend = Backend::cuda});
            EventLoop(simulation).run({7});
            return std::pair{simulation.info(),
                             simulation.fields().gather(0, simulation.geometry().box())};
        };
        const auto [roomy, fused] = outcome();
        TS_ASSERT(roomy.variants > 1 && roomy.warning.empty());
        const CUDAArray<char> rest(device_memory().free - 700'000'000);
        const auto [cramped, single] = outcome();
        TS_ASSERT_EQUALS(cramped.variant, "single stages");
        TS_ASSERT(cramped.warning.find("no room") != std::string::npos);
        TS_ASSERT(single == fused);
    }

    /// Each state takes 302 MB.
    void test_saved_states_go_to_the_host_once_the_card_is_full() {
        using namespace test;
        if (device_count() == 0) TS_SKIP("there is no GPU");
        Simulation simulation(from_zoo("Leapfrog<2, 2>"),
                              Options{.size = {6144, 6144}, .backend = Backend::cuda});
        const CUDAArray<char> rest(device_memory().free - 900'000'000);
        std::vector<std::pair<std::shared_ptr<const SavedRun>, double>> states;
        for (Index step = 1; step <= 5; ++step) {
            EventLoop(simulation).run({step});
            states.emplace_back(simulation.save(), simulation.fields().reduce(Reduction::sum, 0));
        }
        for (const auto& [state, sum] : states) {
            simulation.restore(state.get());
            TS_ASSERT_EQUALS(simulation.fields().reduce(Reduction::sum, 0), sum);
        }
    }
};
