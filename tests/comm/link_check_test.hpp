#pragma once

// The test of links at start-up, on three ranks in a ring, with stand-ins for a GPU's transports.

#include <cstdlib>
#include <functional>
#include <string>

#include <cxxtest/TestSuite.h>
#include <dlfcn.h>

#include <halogen/comm/links/link_check.hpp>
#include <halogen/comm/transport/nccl_ranks.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/geometry/geometry.hpp>

namespace test {

using namespace halogen;
using namespace halogen::detail;

/// MPI on the host, which then spoils one bit of what rank 1 has from rank 0.
class Garbling final : public HaloTransport {
    struct GarblingRoute final : Route {
        std::unique_ptr<Route> inner;
        std::vector<Message> spoilt;

        std::byte* outbox(const Message& message) override { return inner->outbox(message); }
        std::byte* inbox(const Message& message) override { return inner->inbox(message); }
        void start() override { inner->start(); }
        void finish() override {
            inner->finish();
            for (const Message& message : spoilt) inbox(message)[message.bytes - 1] ^= std::byte{1};
        }
    };

public:
    Garbling(const TransportSite& site, Index bytes)
        : rank_(site.ranks.rank()), inner_(make_host_transport(site, bytes)) {}

    bool has_room(Index bytes) const override { return inner_->has_room(bytes); }
    std::unique_ptr<Route> route(std::span<const Message> sends,
                                 std::span<const Message> receives) override {
        auto made = std::make_unique<GarblingRoute>();
        made->inner = inner_->route(sends, receives);
        for (const Message& message : receives)
            if (rank_ == 1 && message.peer == 0) made->spoilt.push_back(message);
        return made;
    }

private:
    int rank_;
    std::unique_ptr<HaloTransport> inner_;
};

struct Ring {
    Communicator ranks{MPI_COMM_WORLD};
    Halo halo{Partition(make_geometry(1, {30}, {1}, {}), {true}, {3, 1, 1}), ranks.rank(), false};
    Pool pool{Space::host};
    Stream stream{nullptr};
    Links links;

    explicit Ring(Transport kind) {
        for (const auto& [direction, rank] : halo.neighbours()) links.kinds[rank] = kind;
    }

    /// With `garbles` as the faulty transport; `automatic` is none.
    std::string check(Transport asked, Transport garbles = Transport::automatic) {
        const auto make = [&](Transport kind, const TransportSite& site, Index bytes,
                              NcclRanks* nccl) -> std::unique_ptr<HaloTransport> {
            if (kind == garbles) return std::make_unique<Garbling>(site, bytes);
            if (kind == Transport::nccl) return make_nccl_transport(site, bytes, *nccl);
            return make_host_transport(site, bytes);
        };
        return check_links(links, halo, asked, {ranks, pool, pool, stream}, make);
    }

    void expect_links(Transport between_0_and_1, Transport others) const {
        for (const auto& [rank, kind] : links.kinds)
            TS_ASSERT(kind == (rank + ranks.rank() == 1 ? between_0_and_1 : others));
    }
};

template <class Exception>
void expect_thrown(const std::string& words, const std::function<void()>& work) {
    std::string message = "nothing was thrown";
    try {
        work();
    } catch (const Exception& error) {
        message = error.what();
    }
    TSM_ASSERT(message.c_str(), message.find(words) != std::string::npos);
}

}  // namespace test

class LinkCheckTest : public CxxTest::TestSuite {
    using enum halogen::Transport;

public:
    void test_sound_links_stay() {
        test::Ring ring(peer);
        TS_ASSERT_EQUALS(ring.check(peer), "");
        ring.expect_links(peer, peer);
    }

    void test_a_link_that_garbles_one_way_is_staged_at_both_ends() {
        for (const halogen::Transport kind : {peer, direct}) {
            test::Ring ring(kind);
            TS_ASSERT_EQUALS(ring.check(automatic, kind).empty(), ring.ranks.rank() == 2);
            ring.expect_links(staged, kind);
        }
    }

    void test_a_transport_that_was_asked_for_is_refused() {
        test::expect_thrown<halogen::InputError>("the peer transport between ranks 0 and 1",
                                                 [] { test::Ring(peer).check(peer, peer); });
    }

    void test_nothing_can_replace_a_staged_link() {
        test::expect_thrown<halogen::Error>("corrupts data",
                                            [] { test::Ring(staged).check(automatic, staged); });
    }

    void test_direct_is_trusted_only_where_mpi_checks_at_run_time() {
        using halogen::detail::cuda_answer_holds_at_run_time;
        TS_ASSERT(!cuda_answer_holds_at_run_time("Open MPI v4.1.4"));
        TS_ASSERT(!cuda_answer_holds_at_run_time("Intel(R) MPI Library 2021.9 for Linux* OS"));
        TS_ASSERT(cuda_answer_holds_at_run_time("Open MPI v5.0.3"));
        TS_ASSERT(cuda_answer_holds_at_run_time("MPICH Version: 4.0.2"));
        TS_ASSERT(cuda_answer_holds_at_run_time("MPI VERSION    : CRAY MPICH version 8.1.25.17"));
    }
};

/// It needs a build with nccl.h, but no GPU.
class FakeNcclTest : public CxxTest::TestSuite {
    using enum halogen::Transport;

    static int count_of(const char* name) {
        return reinterpret_cast<int (*)()>(dlsym(dlopen(HALOGEN_FAKE_NCCL, RTLD_NOW), name))();
    }

    static test::Links connected(const test::Ring& ring, const char* fault, double seconds = 120) {
        setenv("NCCL_FAULT", fault, 1);
        count_of("fake_joins");  // Once it is loaded, it is what libnccl.so.2 means.
        return {ring.links.kinds, test::NcclRanks::connect(ring.ranks, {0, 1, 2}, seconds)};
    }

public:
    void test_a_first_group_that_never_ends_meets_the_time_limit() {
        test::Ring ring(nccl);
        ring.links = connected(ring, "connect", 0.05);
        test::expect_thrown<halogen::Error>("did not answer", [&] { ring.check(nccl); });
        ring.links = connected(ring, "connect", 0.05);
        TS_ASSERT_DIFFERS(ring.check(automatic), "");
        ring.expect_links(staged, staged);
    }

    void test_a_link_that_garbles_is_dropped() {
        test::Ring ring(nccl);
        ring.links = connected(ring, "garble");
        ring.check(automatic);
        ring.expect_links(staged, nccl);
        ring.links.nccl->abort();
    }

    void test_ranks_let_go_at_different_times_and_use_it_again() {
        test::Ring ring(nccl);
        const int joins = count_of("fake_joins"), aborts = count_of("fake_aborts");
        test::Links kept = connected(ring, "");
        if (ring.ranks.rank() != 1) kept = {};
        for (int later = 0; later < 3; ++later) {
            ring.links = connected(ring, "");
            TS_ASSERT_EQUALS(ring.check(nccl), "");
            ring.links.nccl.reset();
        }
        // The one that rank 1 keeps, and one for all the later simulators.
        TS_ASSERT_EQUALS(count_of("fake_joins"), joins + 2);
        TS_ASSERT_EQUALS(count_of("fake_aborts"), aborts);
    }
};
