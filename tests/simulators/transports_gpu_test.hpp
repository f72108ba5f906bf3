#pragma once

// Every transport gives the reference's bits, and `automatic` takes what works.

#include "simulators/failures.hpp"
#include "simulators/no_ipc.hpp"
#include "simulators/planning_test.hpp"
#include "simulators/same_bits_gpu_test.hpp"
#include "support/nccl_hosts.hpp"

namespace test {

/// On periodic grids, with all ranks on the GPU and with rank 1 on the CPU.
inline void expect_bits_by(Transport transport, std::initializer_list<const char*> models) {
    Cases cases(cuda, 11);
    for (const char* name : models) {
        const ModelInstance& model = from_zoo(name);
        EngineOptions options = cases.problem(model, {90, 70, 40}, true);
        options.boundary = "periodic";
        const Verifier verifier(model, options, 11);
        for (const bool mixed : {false, true}) {
            options.ranks = {};
            options = cases.way(model, options);
            options.switches.loopback = true;
            options.transport = transport;
            if (mixed && world_rank() == 1) options.backend = Backend::cpu;
            const auto [run, difference] = verifier.compare(options);
            TSM_ASSERT_EQUALS(name, difference.value_or(""), "");
            if (!mixed && transport != Transport::automatic)
                TS_ASSERT(run.transports == std::vector{transport});
        }
    }
}

inline void expect_bits_by(Transport transport) {
    need_gpu();
    expect_bits_by(transport, {"Staged<2, true>", "Leapfrog<3, 1>", "Walk"});
}

inline RunInfo walk_by(Transport transport) {
    return Simulation(from_zoo("Walk"),
                      Options{.size = {64, 64}, .backend = cuda, .transport = transport})
        .info();
}

}  // namespace test

class TransportsGpuTest : public CxxTest::TestSuite {
    using enum halogen::Transport;

public:
    void test_staged() { test::expect_bits_by(staged); }
    void test_peer() { test::expect_bits_by(peer); }
    void test_automatic() { test::expect_bits_by(automatic); }

    void test_direct_if_mpi_can() {
        test::need_gpu();
        if (halogen::detail::mpi_takes_device_pointers()) return test::expect_bits_by(direct);
        test::expect_failure<halogen::InputError>("CUDA-aware", [] { test::walk_by(direct); });
    }
};

class NcclGpuTest : public CxxTest::TestSuite {
public:
    void test_the_bits() {
        test::need_gpu();
        test::need_nccl();
        test::expect_bits_by(halogen::Transport::nccl, {"Leapfrog<3, 1>"});
    }
};

/// For three ranks.
class LinksGpuTest : public CxxTest::TestSuite {
    using enum halogen::Transport;

public:
    void test_without_ipc_peer_is_refused_and_automatic_takes_another() {
        using namespace test;
        need_gpu();
        const NoIpc on_one_rank(world_rank() == 0);
        expect_failure<InputError>("cannot open the memory", [] { walk_by(peer); });
        const std::vector<Transport> taken = walk_by(automatic).transports;
        if (world_rank() == 0) TS_ASSERT(!taken.empty() && std::ranges::count(taken, peer) == 0);
    }

    void test_peers_across_balancing() {
        test::need_gpu();
        test::expect_balancing_to_keep_the_bits(test::cuda, "Coated<2, true>", peer);
    }

    void test_nccl_across_balancing() {
        test::need_gpu();
        test::need_nccl();
        test::expect_balancing_to_keep_the_bits(test::cuda, "Coated<2, true>", nccl);
    }
};
