#pragma once

#include <cmath>

#include <cxxtest/TestSuite.h>

#include <halogen/core/model/lattice.hpp>
#include <halogen/core/numerics/stencil_weights.hpp>

class LatticeTest : public CxxTest::TestSuite {
    /// The weights must give a Gaussian's moments, up to the fourth, with a variance of 1/3.
    template <class Lattice>
    static void expect_isotropy() {
        halogen::detail::for_each_cell(
            {{}, {5, 5, Lattice::dims == 3 ? 5 : 1}}, [](halogen::Coord power) {
                if (power.x + power.y + power.z > 4) return;
                constexpr double of_gaussian[] = {1, 0, 1. / 3, 0, 1. / 3};
                double moment = 0;
                for (int i = 0; i < Lattice::size; ++i) {
                    const halogen::Coord c = Lattice::direction(i);
                    moment += Lattice::weight(i) * std::pow(c.x, power.x) * std::pow(c.y, power.y) *
                              std::pow(c.z, power.z);
                }
                TS_ASSERT_DELTA(moment,
                                of_gaussian[power.x] * of_gaussian[power.y] * of_gaussian[power.z],
                                1e-15);
            });
        for (int i = 0; i < Lattice::size; ++i) {
            const int opposite = Lattice::opposite(i);
            TS_ASSERT(Lattice::direction(i) + Lattice::direction(opposite) == halogen::Coord{});
            TS_ASSERT_EQUALS(opposite == i, i == Lattice::rest);
            if (i < Lattice::size / 2) TS_ASSERT_LESS_THAN_EQUALS(Lattice::size / 2, opposite);
        }
    }

public:
    void test_d2q9() { expect_isotropy<halogen::lattice::D2Q9>(); }
    void test_d3q19() { expect_isotropy<halogen::lattice::D3Q19>(); }
    void test_d3q27() { expect_isotropy<halogen::lattice::D3Q27>(); }
};

class StencilWeightsTest : public CxxTest::TestSuite {
    static constexpr auto first = halogen::Difference::first, second = halogen::Difference::second,
                          staggered = halogen::Difference::staggered;

    /// On sin(a x + 1) at 0, where a high order leaves only rounding.
    template <int Order>
    static void expect_derivatives_of_a_sine() {
        constexpr double a = 0.3;
        const auto u = [](double x) { return std::sin(a * x + 1); };
        constexpr auto one = halogen::stencil_weights<double, Order>(first);
        constexpr auto two = halogen::stencil_weights<double, Order>(second);
        constexpr auto between = halogen::stencil_weights<double, Order>(staggered);
        double slope = 0, curve = two[0] * u(0), staggered_slope = 0;
        for (int k = 1; k <= Order / 2; ++k) {
            slope += one[k] * (u(k) - u(-k));
            curve += two[k] * (u(k) + u(-k));
            staggered_slope += between[k] * (u(k - 0.5) - u(0.5 - k));
        }
        TS_ASSERT_DELTA(slope, a * std::cos(1), 1e-14);
        TS_ASSERT_DELTA(curve, -a * a * std::sin(1), 1e-14);
        TS_ASSERT_DELTA(staggered_slope, a * std::cos(1), 1e-14);
    }

public:
    void test_the_well_known_fractions() {
        using halogen::stencil_weights;
        TS_ASSERT((stencil_weights<double, 2>(second) == std::array{-2., 1.}));
        TS_ASSERT((stencil_weights<double, 6>(first) == std::array{0., 3. / 4, -3. / 20, 1. / 60}));
        TS_ASSERT((stencil_weights<float, 8>(second) ==
                   std::array{-205.F / 72, 8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560}));
        TS_ASSERT((stencil_weights<double, 4>(staggered) == std::array{0., 9. / 8, -1. / 24}));
    }

    void test_high_orders() {
        expect_derivatives_of_a_sine<20>();
        expect_derivatives_of_a_sine<200>();
    }
};
