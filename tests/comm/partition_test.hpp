#pragma once

#include <random>

#include <cxxtest/TestSuite.h>

#include <halogen/comm/partition/partition.hpp>
#include <halogen/core/error.hpp>

class PartitionTest : public CxxTest::TestSuite {
    using Coord = halogen::Coord;
    using Partition = halogen::detail::Partition;

    static halogen::Geometry grid(int dims, Coord size) {
        return halogen::detail::make_geometry(dims, size, {1}, {});
    }

    static Coord layout(int dims, Coord size, int reach, int ranks, Coord asked = {}) {
        return halogen::detail::choose_layout(grid(dims, size), {}, reach, ranks, asked, ranks);
    }

    static void expect_cubes_of_eight(const Partition& partition) {
        for (int node = 0; node < 8; ++node) {
            halogen::Box box;
            for (int rank = 8 * node; rank < 8 * node + 8; ++rank)
                box = halogen::detail::bounding(box, partition.box_of(rank));
            TS_ASSERT(box.size() == (Coord{200, 200, 200}));
        }
    }

public:
    void test_boxes_tile_any_grid() {
        std::mt19937 random(1);
        const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
        for (int trial = 0; trial < 300; ++trial) {
            const int dims = up_to(3), ranks = up_to(40), reach = up_to(3);
            const auto geometry =
                grid(dims, {up_to(20), dims > 1 ? up_to(20) : 1, dims > 2 ? up_to(20) : 1});
            const Partition partition(geometry, {}, layout(dims, geometry.size, reach, ranks),
                                      up_to(6));
            TS_ASSERT_LESS_THAN_EQUALS(partition.working_ranks(), ranks);
            std::vector<int> owners(geometry.box().count());
            for (int rank = 0; rank < ranks; ++rank) {
                const halogen::Box box = partition.box_of(rank);
                halogen::detail::for_each_cell(
                    box, [&](Coord p) { ++owners[halogen::detail::index_in(geometry.box(), p)]; });
                if (!box.empty()) TS_ASSERT_EQUALS(partition.ranks_in(box), std::vector{rank});
            }
            TS_ASSERT_EQUALS(owners, std::vector<int>(owners.size(), 1));
            for (int axis = 0; axis < dims; ++axis)
                TS_ASSERT(partition.layout()[axis] == 1 || partition.thinnest(axis) >= reach);
        }
    }

    void test_the_layout_has_little_surface_and_least_across_x() {
        TS_ASSERT(layout(2, {1000, 1000}, 1, 16) == (Coord{2, 8, 1}));
        TS_ASSERT(layout(2, {64000, 1000}, 1, 16) == (Coord{16, 1, 1}));
        TS_ASSERT(layout(3, {512, 512, 512}, 1, 16) == (Coord{1, 4, 4}));
        TS_ASSERT(layout(3, {1600, 200, 100}, 1, 8) == (Coord{4, 2, 1}));
        TS_ASSERT(layout(3, {100, 100, 100}, 1, 2) == (Coord{1, 1, 2}));
    }

    void test_little_surface_lies_between_nodes() {
        const auto cube = grid(3, {400, 400, 400});
        TS_ASSERT(halogen::detail::choose_layout(cube, {}, 1, 8, {}, 1) == (Coord{2, 2, 2}));
        const Coord parts = halogen::detail::choose_layout(cube, {}, 1, 64, {}, 8);
        TS_ASSERT(parts == (Coord{2, 4, 8}));
        expect_cubes_of_eight(Partition(cube, {}, parts, 8));
    }

    void test_thin_splits_are_avoided_or_refused() {
        TS_ASSERT(layout(2, {10, 10}, 4, 9) == (Coord{2, 2, 1}));
        TS_ASSERT_THROWS_ASSERT(
            layout(2, {10, 10}, 4, 9, {3, 3}), const halogen::InputError& error,
            TS_ASSERT(std::string(error.what()).find("thinner than the 4") != std::string::npos));
        TS_ASSERT_THROWS(layout(2, {10, 10}, 1, 5, {2, 2}), const halogen::InputError&);
        TS_ASSERT_THROWS(layout(2, {10, 10}, 1, 4, {2, 1, 2}), const halogen::InputError&);
        TS_ASSERT_THROWS(layout(2, {10, 10}, 1, 4, {-2, -2}), const halogen::InputError&);
    }

    void test_a_node_gets_a_compact_block() {
        expect_cubes_of_eight(Partition(grid(3, {400, 400, 400}), {}, {4, 4, 4}, 8));
    }

    void test_a_partition_stores_only_its_cuts() {
        const Coord size{50000, 40000, 50000};
        const Partition partition(grid(3, size), {}, layout(3, size, 1, 100000));
        TS_ASSERT_LESS_THAN(
            partition.cuts(0).size() + partition.cuts(1).size() + partition.cuts(2).size(), 200U);
        TS_ASSERT(partition.box_of(99999).high == size);
    }
};
