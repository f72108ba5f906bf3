#pragma once

#include <halogen/solvers/closed_regions.hpp>
#include <halogen/solvers/poisson.hpp>

namespace halogen::detail {

/// Collective. Throws Error unless `f`, which the grid's `residual` holds, sums to zero in each
/// closed region as nearly as rounding allows. `conductance` is the largest between two mean cells.
void check_balance(RunView run, const PoissonTerms& terms, const SolverGrid& grid,
                   const ClosedRegions& closed, double conductance);

}  // namespace halogen::detail
