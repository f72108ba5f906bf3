#pragma once

#include "simulators/same_bits_gpu_test.hpp"
#include "simulators/statistics_checks.hpp"

class StatisticsTest : public CxxTest::TestSuite {
public:
    void test_assignments() { test::expect_assignments(halogen::Backend::cpu); }
    void test_reductions_of_parts() { test::expect_reductions_of_parts(halogen::Backend::cpu); }
    void test_monitors_to_be_right() { test::expect_monitors_to_be_right(halogen::Backend::cpu); }
    void test_averages() { test::expect_averages(halogen::Backend::cpu); }
};

class StatisticsGpuTest : public CxxTest::TestSuite {
public:
    void test_assignments() { test::expect_assignments(test::gpu()); }
    void test_reductions_of_parts() { test::expect_reductions_of_parts(test::gpu()); }
    void test_monitors_to_be_right() { test::expect_monitors_to_be_right(test::gpu()); }
    void test_averages() { test::expect_averages(test::gpu()); }
};
