#pragma once

// An inner solve: one simulator holds a velocity, and another finds the pressure whose gradient
// takes out its divergence.

#include <cxxtest/TestSuite.h>

#include "projection.hpp"

class ProjectionTest : public CxxTest::TestSuite {
public:
    void test_the_gradient_goes_and_the_swirl_stays() {
        const Projection result = project(MPI_COMM_WORLD, 100'000);
        TS_ASSERT(result.converged);
        TS_ASSERT_LESS_THAN(0.1, result.divergence_before);
        TS_ASSERT_LESS_THAN(result.divergence_after, 1e-11);
        TS_ASSERT_LESS_THAN(result.velocity_error, 1e-10);
        TS_ASSERT_EQUALS(result.sweeps % sweeps_between_checks, 0);
    }

    void test_one_rank_alone_takes_as_many_sweeps_to_the_same_bits() {
        const Projection all = project(MPI_COMM_WORLD, 100'000);
        const Projection alone = project(MPI_COMM_SELF, 100'000);
        TS_ASSERT_EQUALS(all.sweeps, alone.sweeps);
        TS_ASSERT(all.u == alone.u);
    }

    void test_a_solve_that_runs_out_of_sweeps_says_so() {
        const Projection result = project(MPI_COMM_WORLD, 13);
        TS_ASSERT(!result.converged);
        TS_ASSERT_EQUALS(result.sweeps, 13);
        TS_ASSERT_LESS_THAN(1e-6, result.divergence_after);
    }
};
