#pragma once

// Runs the examples of docs/solvers.md.

#include <cxxtest/TestSuite.h>

#include "solvers_doc.hpp"

class SolversDocTest : public CxxTest::TestSuite {
    struct Ripple {
        HALOGEN_FN double operator()(const auto& n) const {
            return std::cos(3 * halogen::math::pi * (n.position().x + 0.5) / n.size().x);
        }
    };
    struct Noise {
        int draw;
        HALOGEN_FN double operator()(const auto& n) const { return n.random(draw); }
    };

public:
    void test_an_implicit_step_damps_a_mode_by_its_eigenvalue() {
        constexpr double dt = 5, cells = 40;
        halogen::Simulator sim(Stiff{}, {.size = {40, 9}, .dt = dt, .boundary = "mirror"});
        sim.assign(&Stiff::Cell::u, Ripple{});
        const double before = sim.norm2(&Stiff::Cell::u);
        diffuse_implicitly(sim);
        sim.run_to(4);
        const double eigenvalue = 2 - 2 * std::cos(3 * halogen::math::pi / cells);
        TS_ASSERT_DELTA(sim.norm2(&Stiff::Cell::u) / before, std::pow(1 + 3 * dt * eigenvalue, -4),
                        1e-9);
    }

    void test_a_projection_leaves_no_divergence() {
        halogen::Simulator sim(Flow{}, {.size = {37, 22}, .boundary = "periodic"});
        sim.assign(&Flow::Cell::u, Noise{0});
        sim.assign(&Flow::Cell::v, Noise{1});
        const double before = sim.norm2(&Flow::Output::divergence), drift = sim.sum(&Flow::Cell::u);
        project(sim, halogen::Poisson());
        TS_ASSERT_LESS_THAN(sim.norm2(&Flow::Output::divergence), 1e-8 * before);
        TS_ASSERT_DELTA(sim.sum(&Flow::Cell::u), drift, 1e-10);
    }
};
