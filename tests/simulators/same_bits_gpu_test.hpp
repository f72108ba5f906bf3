#pragma once

#include "simulators/cases.hpp"

namespace test {

inline constexpr auto cuda = Backend::cuda;

inline void need_gpu() {
    if (device_count() == 0) TS_SKIP("there is no GPU");
}

inline Backend gpu() {
    need_gpu();
    return cuda;
}

/// Counts the launches of one fused kernel.
struct CountedKernel {
    static inline FusedKernel real{};
    static inline int launches = 0;

    static FusedKernel of(FusedKernel kernel) {
        real = kernel;
        launches = 0;
        count_instance<0>(kernel.instances[0]);
        count_instance<1>(kernel.instances[1]);
        count_instance<2>(kernel.instances[2]);
        return kernel;
    }

    template <int Kind>
    static void count_instance(FusedInstance& instance) {
        if (instance.run != nullptr) instance.run = &count<Kind, &FusedInstance::run>;
        if (instance.run_in_layers != nullptr)
            instance.run_in_layers = &count<Kind, &FusedInstance::run_in_layers>;
    }

    template <int Kind, Kernel FusedInstance::* Which>
    static void count(const Launch& launch) {
        ++launches;
        (real.instances[Kind].*Which)(launch);
    }
};

}  // namespace test

class SameBitsGpuTest : public CxxTest::TestSuite {
public:
    void test_small_grids() {
        test::need_gpu();
        test::Cases(test::cuda, 200 + test::world_size())
            .run(test::world_size() > 1 ? 1 : 8, test::world_size() > 2 ? 1 : 3, test::small_grids,
                 14);
    }

    void test_awkward_shapes() {
        test::need_gpu();
        test::expect_awkward_shapes(test::cuda);
    }
};

// Ranks take turns on one GPU, so the longer tests have suites of their own, for fewer ranks.

class ManyTilesGpuTest : public CxxTest::TestSuite {
public:
    void test_the_zoo() {
        test::need_gpu();
        test::Cases(test::cuda, 9).run(1, 3, test::wide_grids, 10, true);
        test::Cases(test::cuda, 10).run(1, 3, test::tall_grids, 10, true);
    }

    void test_every_depth() {
        test::need_gpu();
        test::expect_every_depth(test::cuda);
    }
};

class KernelsGpuTest : public CxxTest::TestSuite {
public:
    void test_every_boundary_mix() {
        test::need_gpu();
        test::expect_every_boundary_mix(test::cuda);
    }

    // Every kernel once, on several tiles. Small enough for compute-sanitizer.
    void test_each_kernel() { run_each_kernel(false); }
    void test_each_kernel_with_marks() { run_each_kernel(true); }

    // On grids that are thinner than a tile's margins, and on several tiles along each axis.
    void test_heavy_kernels_mirror_any_faces() {
        test::need_gpu();
        test::Cases cases(test::cuda, 13);
        const std::array flat{halogen::Coord{1, 1}, halogen::Coord{9, 2}, halogen::Coord{131, 70}};
        const std::array solid{halogen::Coord{5, 1, 1}, halogen::Coord{2, 3, 2},
                               halogen::Coord{61, 37, 27}};
        // For axis_boundary: both faces mirror, or one does, or none, or the axis is periodic.
        constexpr std::array<std::array<int, 3>, 4> mixes{
            {{4, 4, 4}, {0, 1, 3}, {3, 3, 1}, {9, 4, 0}}};
        for_each_heavy_kernel([&](const auto& model, const test::FusedKernel& kernel, int dims) {
            for (int i = 0; i < 12; ++i) {
                test::EngineOptions options =
                    first_variant((dims == 2 ? flat : solid)[i % 3], "no-model");
                for (int axis = 0; axis < dims; ++axis)
                    options.boundary += "," + test::axis_boundary(axis, mixes[i / 3][axis], false);
                test::CountedKernel::launches = 0;
                expect_two_passes(
                    model, kernel, options,
                    i % 2 == 0 ? cases.points(model, options, true) : test::GivenPoints{});
                if (i % 3 == 2)
                    TSM_ASSERT_LESS_THAN(model.type().schema.model, 0,
                                         test::CountedKernel::launches);
            }
        });
    }

    // A tile also loads the rows beside its own, and those may be its only ghosts.
    void test_a_heavy_tile_may_end_at_a_mirror() {
        test::need_gpu();
        for_each_heavy_kernel([&](const auto& model, const test::FusedKernel& kernel, int dims) {
            const int levels = kernel.steps * model.type().stage_count();
            for (int more = 0; more <= levels && dims == 3; ++more)
                for (const char* boundary :
                     {"fixed:1,y-=mirror,no-model", "fixed:1,y+=mirror,no-model"})
                    expect_two_passes(model, kernel,
                                      first_variant({9, kernel.tile.y + more, 5}, boundary), {});
        });
    }

private:
    /// Gives `check` each model of radius 1 with one of its heavy kernels alone.
    template <class Check>
    static void for_each_heavy_kernel(Check check) {
        int kernels = 0;
        for (const auto& original : test::zoo()) {
            test::ModelType type = original.type();
            const test::ModelInstance model(type, original.data());
            for (const test::FusedKernel& kernel : original.type().cuda.fused) {
                if (!kernel.is_heavy || type.stencil.radius != 1 || type.schema.dims == 1) continue;
                type.cuda.fused = {test::CountedKernel::of(kernel)};
                check(model, kernel, type.schema.dims);
                kernels += test::CountedKernel::launches > 0 ? 1 : 0;
            }
        }
        TS_ASSERT_LESS_THAN(3, kernels);
    }

    static test::EngineOptions first_variant(halogen::Coord size, const char* boundary) {
        test::EngineOptions options =
            halogen::Options{.size = size, .boundary = boundary, .backend = test::cuda};
        options.switches.variant = 0;
        return options;
    }

    static void expect_two_passes(const test::ModelInstance& model, const test::FusedKernel& kernel,
                                  const test::EngineOptions& options,
                                  const test::GivenPoints& points) {
        const test::Verifier verifier(model, options, 2 * kernel.steps, {},
                                      test::Verifier::Probing::off, points);
        test::expect_reference_bits(verifier, model, options);
    }

    static void run_each_kernel(bool marked) {
        test::need_gpu();
        test::Cases cases(test::cuda, 12);
        int fused = 0;
        for (const auto& original : test::zoo()) {
            test::ModelType type = original.type();
            const test::ModelInstance model(type, original.data());
            const int dims = type.schema.dims;
            const std::array sizes{halogen::Coord{700}, halogen::Coord{500, 30},
                                   halogen::Coord{70, 66, 9}};
            const std::string fixed = "fixed:1,no-model";
            const std::string mirror = type.checked_ghost != nullptr ? "mirror,x+=model" : "mirror";
            std::vector boundaries{fixed, mirror};
            if (test::can_be_negated(type) && type.stencil.radius == 1)
                boundaries.push_back(
                    dims == 1 ? "value:0.3,x+=gradient:0.2,no-model"
                              : "gradient:0.2,x-=value:0.3,x+=mirror,y-=fixed:2,no-model");
            for (const std::string& boundary : boundaries) {
                test::EngineOptions options = halogen::Options{.size = sizes[dims - 1],
                                                               .boundary = boundary,
                                                               .backend = test::cuda,
                                                               .depth = 15};
                options.switches.variant = 0;
                const test::Verifier verifier(
                    model, options, dims == 3 ? 5 : 11, {}, test::Verifier::Probing::off,
                    marked ? cases.points(model, options, true) : test::GivenPoints{});
                type.cuda.fused = {};
                for (const test::StageKernels& way : original.type().cuda.ways) {
                    type.cuda.ways = {way};
                    test::expect_reference_bits(verifier, model, options);
                }

                for (const test::FusedKernel& kernel : original.type().cuda.fused) {
                    type.cuda.fused = {test::CountedKernel::of(kernel)};
                    test::expect_reference_bits(verifier, model, options);
                    // Near other faces, single stages may take all of so thin a grid.
                    if (boundary != fixed || (marked && !kernel.takes_marks())) continue;
                    TSM_ASSERT_LESS_THAN(type.schema.model, 0, test::CountedKernel::launches);
                    ++fused;
                }
            }
        }
        TS_ASSERT_LESS_THAN(0, fused);
    }
};
