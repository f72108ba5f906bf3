#pragma once

#include <halogen/simulators/simulator.hpp>
#include <halogen/solvers/poisson.hpp>

namespace bench {

/// Fields to solve on.
struct Groundwater {
    struct Cell {
        double u, f;
        HALOGEN_FIELDS(Cell, u, f)
    };
    struct Medium {
        double b;
        HALOGEN_FIELDS(Medium, b)
    };
    static constexpr auto stencil = halogen::star<3>(0);
    static constexpr int max_fused_steps = 0;

    HALOGEN_FN Cell update(const auto& n) const { return n(0, 0, 0); }

    /// From -scale / 2 to scale / 2.
    struct Noise {
        double scale;
        HALOGEN_FN double operator()(const auto& n) const { return scale * (n.random() - 0.5); }
    };
};

}  // namespace bench
