#pragma once

#include <cstdlib>
#include <string>

#include <cxxtest/TestSuite.h>
#include <sched.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/planning/resources/cores.hpp>
#include <halogen/simulators/planning/resources/resources.hpp>

#include "support/lowered_limit.hpp"

class ResourcesTest : public CxxTest::TestSuite {
    using Communicator = halogen::detail::Communicator;

    static halogen::detail::Resources claim(int threads, MPI_Comm ranks = MPI_COMM_WORLD) {
        const Communicator all(ranks);
        return claim_resources(all, all.node(), {.threads = threads}, false);
    }

    static std::string refusal(int threads) {
        try {
            claim(threads);
        } catch (const halogen::InputError& error) {
            return error.what();
        }
        return "none";
    }

    cpu_set_t allowed_{};

public:
    void setUp() override {
        TS_ASSERT_EQUALS(sched_getaffinity(0, sizeof allowed_, &allowed_), 0);
        unsetenv("OMP_NUM_THREADS");
    }
    void tearDown() override {
        TS_ASSERT_EQUALS(sched_setaffinity(0, sizeof allowed_, &allowed_), 0);
        unsetenv("OMP_STACKSIZE");
    }

    /// First, since a team that has been had is not tried again.
    void test_a_share_gives_way_to_the_limits() {
        const int share = std::max(CPU_COUNT(&allowed_) / Communicator(MPI_COMM_WORLD).size(), 1);
        setenv("OMP_STACKSIZE", " 1 G", 1);
        const test::LoweredLimit limit(500 << 20);
        const auto resources = claim(0);
        TS_ASSERT_EQUALS(resources.threads, 1);
        TS_ASSERT_EQUALS(resources.warning.find("takes 1 of its") != std::string::npos, share > 1);
    }

    void test_unbound_ranks_share_the_cpus() {
        const int share = std::max(CPU_COUNT(&allowed_) / Communicator(MPI_COMM_WORLD).size(), 1);
        TS_ASSERT_EQUALS(claim(0).threads, share);
        TS_ASSERT_EQUALS(claim(0, MPI_COMM_SELF).threads, share);  // An ensemble.
        TS_ASSERT_EQUALS(claim(5).threads, 5);
    }

    void test_a_binding_is_read_anew() {
        const int cpu = sched_getcpu();
        cpu_set_t one{};
        CPU_SET(cpu, &one);
        TS_ASSERT_EQUALS(sched_setaffinity(0, sizeof one, &one), 0);
        const auto bindings = halogen::detail::read_bindings();
        TS_ASSERT_EQUALS(bindings.own.at(cpu), 1);
        TS_ASSERT_EQUALS(bindings.count_cores(bindings.own), 1);
        TS_ASSERT_EQUALS(std::ranges::count(bindings.launcher, 1), CPU_COUNT(&allowed_));
        TS_ASSERT_EQUALS(claim(0).threads, 1);
    }

    void test_hardware_threads_of_one_core_count_once() {
        const halogen::detail::Bindings bindings{{}, {}, {0, 1, 2, 0, 1, 2}};
        TS_ASSERT_EQUALS(bindings.count_cores({2, 0, 0, 1, 0, 0}), 1);
        TS_ASSERT_EQUALS(bindings.count_cores({1, 1, 0, 0, 0, 1}), 3);
    }

    void test_threads_that_one_rank_cannot_start_are_refused_on_all() {
        const Communicator all(MPI_COMM_WORLD);
        const bool last = all.rank() == all.size() - 1;
        const test::LoweredLimit limit(200 << 20);
        const std::string message = refusal(last ? 1000 : 1);
        TSM_ASSERT(message.c_str(),
                   message.find("--threads asks for 1000 threads") != message.npos);
        TSM_ASSERT(message.c_str(), message.find("ulimit -v") != message.npos);
        TS_ASSERT_EQUALS(refusal(2), "none");
    }
};
