#pragma once

#include "simulators/change_checks.hpp"
#include "simulators/same_bits_gpu_test.hpp"

class ChangesTest : public CxxTest::TestSuite {
public:
    void test_media_to_follow_parameters() {
        test::expect_media_to_follow_parameters(halogen::Backend::cpu);
    }
    void test_sources_to_start_now() { test::expect_sources_to_start_now(halogen::Backend::cpu); }
    void test_views_to_follow_the_cells() {
        test::expect_views_to_follow_the_cells(halogen::Backend::cpu);
    }
    void test_events_to_be_removed() { test::expect_events_to_be_removed(halogen::Backend::cpu); }
    void test_events_to_go_on_after_an_exception() {
        test::expect_events_to_go_on_after_an_exception(halogen::Backend::cpu);
    }
    void test_short_runs_to_be_guarded() {
        test::expect_short_runs_to_be_guarded(halogen::Backend::cpu);
    }
    void test_a_previous_level_to_hold_dt() {
        test::expect_a_previous_level_to_hold_dt(halogen::Backend::cpu);
    }
    void test_ranks_to_agree() { test::expect_ranks_to_agree(halogen::Backend::cpu); }
};

class ChangesGpuTest : public CxxTest::TestSuite {
public:
    void test_media_to_follow_parameters() { test::expect_media_to_follow_parameters(test::gpu()); }
    void test_sources_to_start_now() { test::expect_sources_to_start_now(test::gpu()); }
    void test_views_to_follow_the_cells() { test::expect_views_to_follow_the_cells(test::gpu()); }
    void test_events_to_be_removed() { test::expect_events_to_be_removed(test::gpu()); }
    void test_events_to_go_on_after_an_exception() {
        test::expect_events_to_go_on_after_an_exception(test::gpu());
    }
    void test_short_runs_to_be_guarded() { test::expect_short_runs_to_be_guarded(test::gpu()); }
    void test_a_previous_level_to_hold_dt() {
        test::expect_a_previous_level_to_hold_dt(test::gpu());
    }
    void test_ranks_to_agree() { test::expect_ranks_to_agree(test::gpu()); }
};
