#pragma once

#include <cxxtest/TestSuite.h>

#include <halogen/storage/device/device.hpp>

#include "simulators/simulator_checks.hpp"

class SimulatorTest : public CxxTest::TestSuite {
    static constexpr auto cpu = halogen::Backend::cpu;

public:
    void test_sine_mode_to_decay() { test::expect_sine_mode_to_decay(cpu); }
    void test_diagonal_shift() { test::expect_diagonal_shift(cpu); }
    void test_exact_reductions() { test::expect_exact_reductions(cpu); }
    void test_reductions_of_functions() { test::expect_reductions_of_functions(cpu); }
    void test_boxes_to_be_read_and_written() { test::expect_boxes_to_be_read_and_written(cpu); }
    void test_events_in_order() { test::expect_events_in_order(cpu); }
    void test_clock_and_parameters() { test::expect_clock_and_parameters(cpu); }
    void test_one_rank_to_stop_all() { test::expect_one_rank_to_stop_all(cpu); }
    void test_guard() { test::expect_guard(cpu); }
    void test_blown_up_dt() { test::expect_a_blown_up_dt_to_name_its_cell(cpu); }
    void test_reads_to_be_checked() { test::expect_reads_to_be_checked(cpu); }
    void test_copies_between_simulators() { test::expect_copies_between_simulators(cpu); }
    void test_half() { test::expect_half_to_convert_as_on_the_host(cpu); }
    void test_samples() { test::expect_samples(cpu); }
    void test_ensemble() { test::expect_ensemble(cpu); }
    void test_bad_options_refused() { test::expect_bad_options_refused(cpu); }
};

class SimulatorGpuTest : public CxxTest::TestSuite {
    static void on_gpu(void (*check)(halogen::Backend)) {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        check(halogen::Backend::cuda);
    }

public:
    void test_sine_mode_to_decay() { on_gpu(test::expect_sine_mode_to_decay); }
    void test_diagonal_shift() { on_gpu(test::expect_diagonal_shift); }
    void test_exact_reductions() { on_gpu(test::expect_exact_reductions); }
    void test_reductions_of_functions() { on_gpu(test::expect_reductions_of_functions); }
    void test_boxes_to_be_read_and_written() { on_gpu(test::expect_boxes_to_be_read_and_written); }
    void test_events_in_order() { on_gpu(test::expect_events_in_order); }
    void test_clock_and_parameters() { on_gpu(test::expect_clock_and_parameters); }
    void test_one_rank_to_stop_all() { on_gpu(test::expect_one_rank_to_stop_all); }
    void test_guard() { on_gpu(test::expect_guard); }
    void test_blown_up_dt() { on_gpu(test::expect_a_blown_up_dt_to_name_its_cell); }
    void test_reads_to_be_checked() { on_gpu(test::expect_reads_to_be_checked); }
    void test_copies_between_simulators() { on_gpu(test::expect_copies_between_simulators); }
    void test_half() { on_gpu(test::expect_half_to_convert_as_on_the_host); }
    void test_samples() { on_gpu(test::expect_samples); }
    void test_ensemble() { on_gpu(test::expect_ensemble); }
    void test_bad_options_refused() { on_gpu(test::expect_bad_options_refused); }
    void test_no_allocation_while_running() { on_gpu(test::expect_no_allocation_while_running); }
};

class LargeGridTest : public CxxTest::TestSuite {
public:
    void test_more_than_2_to_the_31_cells() {
        test::expect_more_than_2_to_the_31_cells(halogen::Backend::cpu);
    }
};

class LargeGridGpuTest : public CxxTest::TestSuite {
public:
    void test_more_than_2_to_the_31_cells() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        test::expect_more_than_2_to_the_31_cells(halogen::Backend::cuda);
    }
};
