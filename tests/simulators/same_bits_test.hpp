#pragma once

#include <cstring>

#include <halogen/simulators/planning/setup.hpp>
#include <halogen/simulators/stepping/reference/reference_stepper.hpp>

#include "simulators/cases.hpp"

class SameBitsTest : public CxxTest::TestSuite {
public:
    static constexpr auto cpu = halogen::Backend::cpu;

    void test_small_grids() {
        test::Cases(cpu, 100 + test::world_size())
            .run(test::world_size() > 2 ? 2 : 6, 3, test::small_grids, 14);
    }

    void test_every_depth() { test::expect_every_depth(cpu); }
    void test_awkward_shapes() { test::expect_awkward_shapes(cpu); }
};

// Those that take too long to run on every number of ranks have suites of their own.

class BoundaryMixTest : public CxxTest::TestSuite {
public:
    void test_every_mix() { test::expect_every_boundary_mix(halogen::Backend::cpu); }
};

class ManyTilesTest : public CxxTest::TestSuite {
public:
    static constexpr auto cpu = halogen::Backend::cpu;

    void test_the_zoo() {
        const bool alone = test::world_size() == 1;
        test::Cases(cpu, alone ? 7 : 8)
            .run(1, 4, alone ? test::wide_grids : test::tall_grids, 10, true);
    }

    void test_several_along_every_axis() {
        const auto& model = test::from_zoo("Leapfrog<3, 1>");
        test::EngineOptions options = halogen::Options{
            .size = {2200, 11, 5}, .boundary = "x=model,y=periodic,z=mirror", .backend = cpu};
        const halogen::detail::Verifier verifier(model, options, 7);
        for (options.switches.variant = 0; options.switches.variant < 2; ++options.switches.variant)
            test::expect_reference_bits(verifier, model, options);
    }
};

class ReferenceTest : public CxxTest::TestSuite {
public:
    /// The reference itself must round each product.
    void test_nothing_is_contracted() {
        using namespace halogen::detail;
        const ModelInstance& model = test::from_zoo("Rotation");
        const halogen::Options options{.size = {64, 2}, .boundary = "periodic"};
        const Boundaries boundaries = make_boundaries(model.type(), options.boundary);
        ReferenceStepper reference(model, make_spacetime(model.type(), options, boundaries),
                                   boundaries, {{}, {64, 2, 1}});
        const auto field = [&](int index) {
            std::vector<double> values(128);
            std::memcpy(values.data(), reference.values(index).data(), 128 * sizeof(double));
            return values;
        };
        reference.initialise();
        const auto re = field(0), im = field(1);
        reference.advance();
        const auto next_re = field(0), next_im = field(1);
        for (int x = 0; x < 63; ++x) {
            const RandomKey key{0, 0, 255, x};
            const volatile double first = uniform(key, 0) * 0.3, a = re[x + 1] * 0.3,
                                  b = im[x + 1] * 0.3;
            TS_ASSERT_EQUALS(re[x], first - uniform(key, 1));
            TS_ASSERT_EQUALS(next_re[x], a - im[64 + x]);
            TS_ASSERT_EQUALS(next_im[x], b + re[64 + x]);
        }
    }
};
