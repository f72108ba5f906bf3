#pragma once

#include <vector>

#include <mpi.h>

#include <halogen/core/geometry/coord.hpp>

inline constexpr halogen::Index sweeps_between_checks = 8;

struct Projection {
    bool converged;
    halogen::Index sweeps;
    double divergence_before, divergence_after;  ///< The largest of any cell.
    double velocity_error;                       ///< From the swirl alone.
    std::vector<double> u;
};

/// Projects the sum of a swirl and a gradient, on a periodic grid.
Projection project(MPI_Comm communicator, halogen::Index most_sweeps);
