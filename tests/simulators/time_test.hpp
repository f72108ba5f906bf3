#pragma once

#include "simulators/same_bits_gpu_test.hpp"
#include "simulators/time_checks.hpp"

class TimeTest : public CxxTest::TestSuite {
public:
    void test_exact_landings() { test::expect_exact_landings(halogen::Backend::cpu); }
    void test_no_limits() { test::expect_a_gentle_start_without_limits(halogen::Backend::cpu); }
    void test_no_sliver() { test::expect_no_sliver(halogen::Backend::cpu); }
    void test_bad_limits_to_be_named() {
        test::expect_bad_limits_to_be_named(halogen::Backend::cpu);
    }
    void test_bounded_parameters() { test::expect_bounded_parameters(halogen::Backend::cpu); }
};

class TimeGpuTest : public CxxTest::TestSuite {
public:
    void test_exact_landings() { test::expect_exact_landings(test::gpu()); }
    void test_no_limits() { test::expect_a_gentle_start_without_limits(test::gpu()); }
    void test_no_sliver() { test::expect_no_sliver(test::gpu()); }
    void test_bad_limits_to_be_named() { test::expect_bad_limits_to_be_named(test::gpu()); }
    void test_bounded_parameters() { test::expect_bounded_parameters(test::gpu()); }
};
