#pragma once

#include <array>

#include <halogen/core/geometry/stencil.hpp>
#include <halogen/core/model/field_lists.hpp>

namespace test {

/// Has fields for all the parts of a Poisson problem. Its steps only count themselves in `v`.
template <int Dims>
struct Rock {
    struct Cell {
        double u, f;
        float v;
        int pair[2];
        HALOGEN_FIELDS(Cell, u, f, v, pair)
    };
    struct Medium {
        double b, across;
        float a;
        HALOGEN_FIELDS(Medium, b, across, a)
    };
    static constexpr auto stencil = halogen::star<Dims>(0);
    static constexpr int max_fused_steps = 0;
    static constexpr auto stretched = std::array{"x", "xy", "xyz"}[Dims - 1];

    HALOGEN_FN Cell update(const auto& n) const {
        Cell cell = n(halogen::Coord{});
        cell.v += 1;
        return cell;
    }
};

}  // namespace test
