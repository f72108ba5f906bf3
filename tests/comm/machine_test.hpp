#pragma once

// The choice of transports, on machines that are only described.

#include <algorithm>
#include <random>

#include <cxxtest/TestSuite.h>

#include <halogen/comm/links/machine.hpp>

class MachineTest : public CxxTest::TestSuite {
    using Machine = halogen::detail::Machine;
    using Scheme = halogen::detail::Scheme;
    using Transport = halogen::Transport;
    using enum Transport;

    static Machine cluster(int hosts, int ranks_each, int gpus_each, Transport asked = automatic) {
        Machine machine;
        for (int rank = 0; rank < hosts * ranks_each; ++rank)
            machine.push_back({.host = rank - rank % ranks_each,
                               .gpu = 1U + rank / ranks_each * gpus_each + rank % gpus_each,
                               .asked = asked});
        return machine;
    }

    static bool offers(const Machine& machine, Transport far) {
        return std::ranges::count(schemes_for(machine), far, &Scheme::far) > 0;
    }

public:
    void test_peers_within_a_host_and_the_other_transport_between_hosts() {
        const Machine machine = cluster(512, 8, 8, peer);
        TS_ASSERT_EQUALS(refusal_on(machine), "");
        TS_ASSERT(offers(machine, nccl) && !offers(machine, direct));
        for (const Scheme& scheme : schemes_for(machine)) {
            TS_ASSERT(link_between(machine, scheme, 4088, 4095) == peer);
            TS_ASSERT(link_between(machine, scheme, 4088, 4087) == scheme.far);
        }
    }

    void test_ranks_that_share_a_gpu_cannot_have_nccl() {
        TS_ASSERT(!offers(cluster(2, 4, 2), nccl));
        TS_ASSERT_EQUALS(refusal_on(cluster(2, 4, 2)), "");
        Machine machine = cluster(2, 4, 2, nccl);
        TS_ASSERT_DIFFERS(refusal_on(machine).find("share one"), std::string::npos);
        for (int rank = 0; rank < 8; ++rank) machine[rank].nccl_host = rank;
        TS_ASSERT_EQUALS(refusal_on(machine), "");
    }

    // As under --gpus-per-task=1, or in a container without IPC.
    void test_hidden_gpus_are_no_peers() {
        Machine machine = cluster(2, 4, 4);
        for (auto& site : machine) site.unreachable = 0b1111;
        TS_ASSERT_EQUALS(refusal_on(machine), "");
        TS_ASSERT(link_between(machine, {true, nccl}, 0, 1) == nccl);
        machine[5].asked = peer;
        TS_ASSERT_DIFFERS(refusal_on(machine).find("peer access"), std::string::npos);
    }

    void test_two_islands_of_one_host_are_joined_by_the_other_transport() {
        Machine machine = cluster(1, 4, 4);
        machine[1].unreachable = 0b0100;
        TS_ASSERT(link_between(machine, {true, staged}, 0, 1) == peer);
        TS_ASSERT(link_between(machine, {true, staged}, 2, 1) == staged);
        TS_ASSERT(link_between(machine, {true, staged}, 2, 3) == peer);
    }

    void test_the_ends_of_a_link_always_agree() {
        std::mt19937 random(1);
        for (int trial = 0; trial < 500; ++trial) {
            Machine machine = cluster(2, 3, 2 + trial % 2);
            for (auto& site : machine) {
                site.asked = static_cast<Transport>(random() % 5);
                site.unreachable = random() % 4 == 0 ? random() % 8 : 0;
                site.mpi_takes_device_pointers = site.asked == direct || random() % 2 == 0;
                if (random() % 5 == 0) site.gpu = 0;
            }
            for (const Scheme& scheme : schemes_for(machine))
                for (int pair = 0; pair < 36; ++pair)
                    expect_a_sound_link(machine, scheme, pair / 6, pair % 6);
        }
    }

private:
    static void expect_a_sound_link(const Machine& machine, const Scheme& scheme, int a, int b) {
        const Transport kind = link_between(machine, scheme, a, b);
        const auto &own = machine[a], &other = machine[b];
        if (kind == peer || kind == nccl) {
            TS_ASSERT(link_between(machine, scheme, b, a) == kind);
            TS_ASSERT(own.gpu != 0 && other.gpu != 0);
        }
        if (kind == peer) TS_ASSERT_EQUALS(own.host, other.host);
        if (kind == nccl) TS_ASSERT(std::ranges::count(nccl_members(machine), a) == 1);
        if (kind == direct) TS_ASSERT(own.gpu != 0 && own.mpi_takes_device_pointers);
        if (own.asked != automatic && own.asked != peer)
            TS_ASSERT(kind == own.asked || kind == staged);
    }
};
