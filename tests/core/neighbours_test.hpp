#pragma once

#include <cxxtest/TestSuite.h>

#include <halogen/core/geometry/stencil.hpp>
#include <halogen/core/model/field_lists.hpp>
#include <halogen/core/model/neighbours.hpp>

class NeighboursTest : public CxxTest::TestSuite {
    struct Model {
        struct Cell {
            float u;
            HALOGEN_FIELDS(Cell, u)
        };
        static constexpr auto stencil = halogen::box<3>(2);
    };
    struct NoReader {};

    static void check_inside(halogen::Coord size, const halogen::Box& inside,
                             const halogen::Box& cells) {
        using namespace halogen;
        const detail::Spacetime context{{.dims = 3, .size = size}, inside, {}};
        const Model model;
        const NoReader reader;
        detail::for_each_cell(cells, [&](Coord at) {
            const detail::Neighbours<Model, 0, NoReader> n(model, {context, at, 0}, reader);
            detail::for_each_cell({{-2, -2, -2}, {3, 3, 3}}, [&](Coord offset) {
                TS_ASSERT_EQUALS(n.inside(offset), inside.contains(at + offset));
            });
        });
    }

public:
    void test_inside_at_every_face_edge_and_corner() {
        const halogen::Box grid{{}, {5, 3, 6}};
        check_inside(grid.high, grid, grid);
    }

    void test_inside_at_the_end_of_a_very_long_periodic_axis() {
        constexpr int length = halogen::detail::max_axis, endless = length + 1000;
        check_inside({2, length, 3}, {{0, -endless, 0}, {2, endless, 3}},
                     {{0, length - 2, 0}, {2, length, 3}});
    }
};
