#pragma once

#include <halogen/fields/member_fields.hpp>
#include <halogen/solvers/poisson.hpp>

namespace halogen::detail {

/// Solves for one member after another, each as a run of its own, while other groups of ranks solve
/// for theirs.
class MemberSolves {
public:
    /// Collective. `solve` writes the field `u`, and reads the `terms`. Gives the most iterations
    /// and the largest residual of the run's chosen members.
    PoissonResult for_each(RunView run, const PoissonTerms& terms,
                           const std::function<PoissonResult(RunView)>& solve);

private:
    std::optional<MemberFields> fields_;
};

}  // namespace halogen::detail
