#pragma once

#include <numeric>

#include <halogen/comm/transport/nccl_ranks.hpp>
#include <halogen/core/error.hpp>
#include <halogen/storage/device/device.hpp>

#include "fields/field_checks.hpp"
#include "support/nccl_hosts.hpp"

class FieldsTest : public CxxTest::TestSuite {
    static constexpr auto host = halogen::Space::host;

    /// 60 x 60 cells in rows of ranks, periodic in x.
    static halogen::detail::Domain rows(halogen::detail::Workspace& workspace) {
        using namespace halogen::detail;
        const RankGroup ranks(MPI_COMM_WORLD);
        return {ranks,
                {make_geometry(2, {60, 60}, {1}, {}), {true, false}, {1, ranks.all.size(), 1}},
                workspace};
    }

public:
    void test_halos() { test::expect_only_the_asked_halos(host, halogen::Transport::staged); }
    void test_long_messages() { test::expect_long_messages(host, halogen::Transport::staged); }
    void test_ghosts() { test::expect_ghosts(host); }
    void test_reads_and_writes() { test::expect_boxes_to_be_read_and_written(host); }
    void test_reductions() { test::expect_reductions(host); }
    void test_other_cuts() { test::expect_levels_to_move(host); }
    void test_copies() { test::expect_copies(host); }

    void test_a_region_costs_only_its_own_cells() {
        using namespace test;
        Workspace workspace(host, 1);
        const FieldStorage slab{.info = {"slab"},
                                .halo = Reach::all_round(2, 2),
                                .ghosts = 1,
                                .region = Box{{}, {60, 5, 1}}};
        DistributedFields fields("Slab", rows(workspace), {slab});
        const bool has_it = fields.communicator().rank() == 0;
        TS_ASSERT_EQUALS(fields.grids().of(0).cells().count(), has_it ? 64 * 7 : 0);
        const auto shapes =
            halo_shapes({&slab, 1}, std::array{HaloPart{0, slab.halo}}, fields.whole());
        TS_ASSERT_EQUALS(outgoing_messages(fields.halo(), shapes).bytes(), 0);
    }

    void test_what_cannot_be_is_refused() {
        using namespace test;
        Workspace workspace(host, 1);
        const auto make = [&](const Box& region) {
            DistributedFields("Bad", rows(workspace), {{.info = {"a"}, .region = region}});
        };
        TS_ASSERT_THROWS(make({{}, {59, 60, 1}}), const InputError&);
        TS_ASSERT_THROWS(make({{}, {60, 61, 1}}), const InputError&);
        DistributedFields fields("Thin", rows(workspace), {{.info = {"a"}}});
        TS_ASSERT_THROWS(fields.exchange(std::array{HaloPart{0, Reach::all_round(2, 1)}}),
                         const Error&);
    }
};

class FieldsGpuTest : public CxxTest::TestSuite {
    static halogen::Space device() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        return halogen::Space::device;
    }

public:
    void test_halos() { test::expect_only_the_asked_halos(device(), halogen::Transport::staged); }
    void test_long_messages() { test::expect_long_messages(device(), halogen::Transport::staged); }
    void test_ghosts() { test::expect_ghosts(device()); }
    void test_reads_and_writes() { test::expect_boxes_to_be_read_and_written(device()); }
    void test_reductions() { test::expect_reductions(device()); }
    void test_other_cuts() { test::expect_levels_to_move(device()); }
    void test_copies() { test::expect_copies(device()); }
};

class FieldsDirectGpuTest : public CxxTest::TestSuite {
public:
    void test_halos() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        if (!halogen::detail::mpi_takes_device_pointers()) TS_SKIP("MPI is not CUDA-aware");
        test::expect_only_the_asked_halos(halogen::Space::device, halogen::Transport::direct);
        test::expect_long_messages(halogen::Space::device, halogen::Transport::direct);
    }
};

class FieldsPeerGpuTest : public CxxTest::TestSuite {
public:
    void test_halos() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        test::expect_only_the_asked_halos(halogen::Space::device, halogen::Transport::peer);
        test::expect_long_messages(halogen::Space::device, halogen::Transport::peer);
    }
};

class FieldsNcclGpuTest : public CxxTest::TestSuite {
public:
    void test_halos_alone_and_beside_other_transports() {
        using namespace test;
        if (device_count() == 0) TS_SKIP("there is no GPU");
        need_nccl();
        const Communicator world(MPI_COMM_WORLD);
        std::vector<int> all(world.size());
        std::iota(all.begin(), all.end(), 0);
        const auto nccl = NcclRanks::connect(world, all);
        expect_only_the_asked_halos(Space::device, [](int) { return Transport::nccl; }, nccl);
        constexpr std::array kinds{Transport::staged, Transport::peer, Transport::nccl};
        expect_only_the_asked_halos(
            Space::device, [&](int rank) { return kinds[(rank + world.rank()) % 3]; }, nccl);
    }
};
