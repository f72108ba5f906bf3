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

    void test_grids_of_many_tiles() {
        if (test::world_size() == 1) test::Cases(cpu, 7).run(1, 4, test::wide_grids, 10, true);
        if (test::world_size() == 2) test::Cases(cpu, 8).run(1, 4, test::tall_grids, 10, true);
        if (test::world_size() == 1) {  // Several CPU tiles along every axis.
            const auto& model = test::from_zoo("Leapfrog<3, 1>");
            test::TestOptions options = halogen::Options{
                .size = {2200, 11, 5}, .boundary = "x=model,y=periodic,z=mirror", .backend = cpu};
            const halogen::detail::Verifier verifier(model, options, 7);
            for (options.switches.variant = 0; options.switches.variant < 2;
                 ++options.switches.variant)
                test::expect_reference_bits(verifier, model, options);
        }
        if (test::world_size() == 6) test::expect_every_boundary_mix(cpu);
    }

    void test_every_depth() { test::expect_every_depth(cpu); }
    void test_awkward_shapes() { test::expect_awkward_shapes(cpu); }

    void test_every_boundary_mix() {
        if (test::world_size() == 1) test::expect_every_boundary_mix(cpu);
    }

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

class SameBitsGpuTest : public CxxTest::TestSuite {
public:
    static constexpr auto cuda = halogen::Backend::cuda;

    static void need_gpu() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
    }

    void test_small_grids() {
        need_gpu();
        test::Cases(cuda, 200 + test::world_size())
            .run(test::world_size() > 1 ? 1 : 8, test::world_size() > 2 ? 1 : 3, test::small_grids,
                 14);
    }

    void test_grids_of_many_tiles() {
        need_gpu();
        if (test::world_size() > 2) return;
        test::Cases(cuda, 9).run(1, 3, test::wide_grids, 10, true);
        test::Cases(cuda, 10).run(1, 3, test::tall_grids, 10, true);
    }

    void test_every_depth() {
        need_gpu();
        if (test::world_size() <= 2) test::expect_every_depth(cuda);
    }
    void test_awkward_shapes() {
        need_gpu();
        test::expect_awkward_shapes(cuda);
    }

    void test_every_boundary_mix() {
        need_gpu();
        if (test::world_size() == 1) test::expect_every_boundary_mix(cuda);
    }

    /// Every kernel once, on several tiles. Small enough for compute-sanitizer.
    void test_each_kernel() {
        need_gpu();
        if (test::world_size() > 1) return;
        for (const auto& model : test::zoo()) {
            const int dims = model.type().schema.dims;
            const bool has_model = model.type().checked_ghost != nullptr;
            const std::array sizes{halogen::Coord{700}, halogen::Coord{500, 30},
                                   halogen::Coord{70, 66, 9}};
            for (const char* boundary : {"fixed:1", has_model ? "mirror,x+=model" : "mirror"}) {
                test::TestOptions options = halogen::Options{
                    .size = sizes[dims - 1], .boundary = boundary, .backend = cuda, .depth = 15};
                const halogen::detail::Verifier verifier(model, options, dims == 3 ? 7 : 13);
                for (options.switches.variant = 0; options.switches.variant < (dims == 2 ? 2 : 1);
                     ++options.switches.variant)
                    test::expect_reference_bits(verifier, model, options);
            }
        }
    }

    void test_both_transports_and_mixed_ranks() {
        need_gpu();
        if (test::world_size() > 3) return;
        test::Cases cases(cuda, 11);
        for (const char* name : {"Staged<2, true>", "Leapfrog<3, 1>", "Walk"}) {
            const auto& model = test::from_zoo(name);
            test::TestOptions options = cases.problem(model, {40, 30, 20}, true);
            options.boundary = "periodic";
            const halogen::detail::Verifier verifier(model, options, 11);
            options = cases.way(model, options);
            options.switches.loopback = true;
            for (const auto transport : {halogen::Transport::staged, halogen::Transport::automatic,
                                         halogen::Transport::direct}) {
                if (transport == halogen::Transport::direct &&
                    !halogen::detail::mpi_takes_device_pointers())
                    continue;
                options.transport = transport;
                for (const bool mixed : {false, true}) {
                    options.backend =
                        mixed && test::world_rank() == 1 ? halogen::Backend::cpu : cuda;
                    test::expect_reference_bits(verifier, model, options);
                }
            }
        }
    }
};
