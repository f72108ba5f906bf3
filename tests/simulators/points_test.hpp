#pragma once

#include <cxxtest/TestSuite.h>

#include <halogen/storage/device/device.hpp>

#include "simulators/point_checks.hpp"

class PointsTest : public CxxTest::TestSuite {
    static constexpr auto cpu = halogen::Backend::cpu;

public:
    void test_points_to_interpolate() { test::expect_points_to_interpolate(cpu); }
    void test_record_to_be_the_transpose_of_inject() {
        test::expect_record_to_be_the_transpose_of_inject(cpu);
    }
    void test_sources_to_be_replaced() { test::expect_sources_to_be_replaced(cpu); }
    void test_bad_points_refused() { test::expect_bad_points_refused(cpu); }
    void test_many_points() { test::expect_many_points(cpu); }
    void test_states_to_come_back() { test::expect_states_to_come_back(cpu); }
    void test_levels_to_be_reached() { test::expect_levels_to_be_reached(cpu); }
    void test_spectra() { test::expect_spectra(cpu); }
};

class PointsGpuTest : public CxxTest::TestSuite {
    static halogen::Backend gpu() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        return halogen::Backend::cuda;
    }

public:
    void test_points_to_interpolate() { test::expect_points_to_interpolate(gpu()); }
    void test_record_to_be_the_transpose_of_inject() {
        test::expect_record_to_be_the_transpose_of_inject(gpu());
    }
    void test_sources_to_be_replaced() { test::expect_sources_to_be_replaced(gpu()); }
    void test_bad_points_refused() { test::expect_bad_points_refused(gpu()); }
    void test_many_points() { test::expect_many_points(gpu()); }
    void test_states_to_come_back() { test::expect_states_to_come_back(gpu()); }
    void test_levels_to_be_reached() { test::expect_levels_to_be_reached(gpu()); }
    void test_spectra() { test::expect_spectra(gpu()); }
};
