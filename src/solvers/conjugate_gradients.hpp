#pragma once

#include <halogen/solvers/multigrid.hpp>
#include <halogen/solvers/poisson.hpp>

namespace halogen::detail {

/// Collective. Improves the finest level's `solution`, with its `residual` holding the right-hand
/// side at first. With `is_singular`, it removes the means of both. It ends at the options' limits,
/// or once the residual is not a number.
PoissonResult conjugate_gradients(Multigrid& multigrid, const PoissonOptions& options,
                                  bool is_singular);

}  // namespace halogen::detail
