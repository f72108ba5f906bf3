#pragma once

#include <halogen/solvers/closed_regions.hpp>
#include <halogen/solvers/multigrid/multigrid.hpp>
#include <halogen/solvers/poisson.hpp>

namespace halogen::detail {

struct LinearSystem {
    Multigrid& multigrid;
    const ClosedRegions& closed;
    /// About the most by which the cycle may overrate a conductance, as its coarse grids miss thin
    /// walls.
    double contrast;
    /// Puts `f` into the finest grid's `residual`, with a mean of zero in each closed region.
    std::function<void()> load_source;
};

struct SolveOutcome {
    PoissonResult result;
    bool has_converged;
};

/// Collective. Improves the finest grid's `solution`, and gives it a mean of zero in each closed
/// region. It gives up at the options' limit, or once the residual is not a number.
SolveOutcome conjugate_gradients(const LinearSystem& system, const PoissonOptions& options);

}  // namespace halogen::detail
