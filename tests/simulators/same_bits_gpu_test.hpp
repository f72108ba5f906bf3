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

private:
    static void run_each_kernel(bool marked) {
        test::need_gpu();
        test::Cases cases(test::cuda, 12);
        for (const auto& model : test::zoo()) {
            const int dims = model.type().schema.dims;
            const bool has_model = model.type().checked_ghost != nullptr;
            const std::array sizes{halogen::Coord{700}, halogen::Coord{500, 30},
                                   halogen::Coord{70, 66, 9}};
            const int variants = static_cast<int>(model.type().cuda.fused.size()) + 1;
            for (const char* boundary :
                 {"fixed:1,no-model", has_model ? "mirror,x+=model" : "mirror"}) {
                test::EngineOptions options = halogen::Options{.size = sizes[dims - 1],
                                                               .boundary = boundary,
                                                               .backend = test::cuda,
                                                               .depth = 15};
                const test::Verifier verifier(
                    model, options, dims == 3 ? 5 : 11, {}, test::Verifier::Probing::off,
                    marked ? cases.points(model, options, true) : test::GivenPoints{});
                for (options.switches.variant = 0; options.switches.variant < variants;
                     ++options.switches.variant)
                    test::expect_reference_bits(verifier, model, options);
            }
        }
    }
};
