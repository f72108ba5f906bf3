#pragma once

#include <cxxtest/TestSuite.h>

#include <halogen/storage/device/device.hpp>

#include "solvers/poisson_checks.hpp"

class PoissonTest : public CxxTest::TestSuite {
    static constexpr auto cpu = halogen::Backend::cpu;

public:
    void test_random_problems() { test::expect_random_problems_to_be_solved(cpu, false); }
    void test_iterations() { test::expect_few_iterations(cpu); }
    void test_uneven_grids() { test::expect_few_iterations_on_uneven_grids(cpu); }
    void test_offset() { test::expect_a_ripple_on_an_offset_to_decay(cpu); }
    void test_contrast() { test::expect_heads_between_walls(cpu); }
    void test_bad_start() { test::expect_a_tiny_source_to_be_solved(cpu); }
    void test_closed_regions() { test::expect_closed_regions_to_need_balance(cpu); }
    void test_changes() { test::expect_changes_to_be_followed(cpu); }
    void test_refusals() { test::expect_solver_refusals(cpu); }
};

class PoissonGpuTest : public CxxTest::TestSuite {
    static halogen::Backend gpu() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        return halogen::Backend::cuda;
    }

public:
    void test_random_problems() { test::expect_random_problems_to_be_solved(gpu(), true); }
    void test_iterations() { test::expect_few_iterations(gpu()); }
    void test_uneven_grids() { test::expect_few_iterations_on_uneven_grids(gpu()); }
    void test_offset() { test::expect_a_ripple_on_an_offset_to_decay(gpu()); }
    void test_contrast() { test::expect_heads_between_walls(gpu()); }
    void test_bad_start() { test::expect_a_tiny_source_to_be_solved(gpu()); }
    void test_closed_regions() { test::expect_closed_regions_to_need_balance(gpu()); }
    void test_changes() { test::expect_changes_to_be_followed(gpu()); }
    void test_refusals() { test::expect_solver_refusals(gpu()); }
};
