#include <halogen/simulators/gradients/reversal.hpp>
#include <halogen/simulators/gradients/tape.hpp>

namespace halogen {

Tape::Tape(detail::Simulation& simulation, double memory)
    : taping_(std::make_shared<detail::Taping>(simulation, memory)) {
    simulation.tape_with(taping_);
}

void Tape::end() { taping_->end(); }

void Tape::go_back(detail::Simulation& adjoint, const std::vector<TraceWeights>& traces) {
    detail::go_back(*taping_, {adjoint, traces});
}

Index Tape::repeated_steps() const { return taping_->repeated_steps(); }

detail::Follower Tape::follower(const detail::ModelInstance& adjoint) const {
    return detail::adjoint_follower(*taping_, adjoint);
}

}  // namespace halogen
