#pragma once

// Small models whose results are known in closed form.

#include <cmath>
#include <numbers>

#include <halogen/simulators/simulator.hpp>

namespace test {

/// Heat, from a sine mode that fits a periodic grid.
struct Mode {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr int max_fused_steps = 2;
    double alpha = 0.2;

    static double phase(int waves, int i, int size) {
        return 2 * std::numbers::pi * waves * i / size;
    }

    Cell initial(const halogen::Site<2>& site) const {
        return {std::sin(phase(3, site.position.x, site.size.x)) *
                std::sin(phase(2, site.position.y, site.size.y))};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        return Cell{n(0, 0).u +
                    alpha * ((n(-1, 0).u + n(1, 0).u) + (n(0, -1).u + n(0, 1).u) - 4 * n(0, 0).u)};
    }
};

/// Moves its tags diagonally, and integrates a rate from a table.
struct Drift {
    struct Cell {
        std::int64_t tag;
        double total;
        float pair[2];
        HALOGEN_FIELDS(Cell, tag, total, pair)
    };
    struct Medium {
        double gain;
        HALOGEN_FIELDS(Medium, gain)
    };
    struct Output {
        double rise;
        HALOGEN_FIELDS(Output, rise)
    };
    static constexpr auto stencil = halogen::box<2>(1);
    static constexpr int max_fused_steps = 0;
    double rate = 1;
    int reach = 1;
    halogen::Table<double> increment;

    void prepare(const halogen::GridInfo& grid) { increment = {rate * grid.dt}; }
    Medium medium(const halogen::Site<2>& /*site*/) const { return {1}; }
    Cell initial(const halogen::Site<2>& site) const {
        return {site.position.x + 100 * site.position.y, 0, {1, -2}};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell own = n(0, 0);
        return Cell{n(-reach, -1).tag,
                    own.total + n.medium().gain * increment[0],
                    {own.pair[0], own.pair[1]}};
    }
    HALOGEN_FN Output output(const auto& n) const {
        return {static_cast<double>(n(0, 1).tag - n(0, 0).tag)};
    }
};

struct TagStep {
    int dx;
    HALOGEN_FN double operator()(const auto& n) const {
        return static_cast<double>(n(dx, 0).tag - n(0, 0).tag);
    }
};

struct RootOfTotal {
    HALOGEN_FN double operator()(const auto& n) const { return std::sqrt(n(0, 0).total); }
};

/// Moves bytes along z.
struct Bytes {
    struct Cell {
        std::uint8_t b;
        HALOGEN_FIELDS(Cell, b)
    };
    static constexpr auto stencil = halogen::star<3>(1);
    static constexpr int max_fused_steps = 2;

    Cell initial(const halogen::Site<3>& site) const {
        return {static_cast<std::uint8_t>(1 + site.position.z % 200)};
    }
    HALOGEN_FN Cell update(const auto& n) const { return n(0, 0, -1); }
};

struct Converting {
    struct Cell {
        float wide;
        halogen::Half narrow;
        HALOGEN_FIELDS(Cell, wide, narrow)
    };
    static constexpr auto stencil = halogen::star<1>(0);
    static constexpr int max_fused_steps = 0;

    HALOGEN_FN Cell update(const auto& n) const { return {n(0).narrow, n(0).wide}; }
};

}  // namespace test
