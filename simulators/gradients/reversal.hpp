#pragma once

// Takes an adjoint model back through a tape. The two meet by names. The adjoint gets the taped
// model's media and parameters where it has ones of the same name, and before each of its steps:
//
//   before_F     the field F as the taped step found it
//   previous_F   its previous level then
//   after_F      F as that step left it
//
// The weights of F's traces are added to bar_F. The adjoint counts its own steps from 0, and gets
// the taped clock in the parameters taped_end, taped_base_step and taped_base_time.

#include <halogen/simulators/gradients/tape.hpp>
#include <halogen/simulators/gradients/taping.hpp>

namespace halogen::detail {

struct Reversal {
    /// How to go back through one of the tape's changes.
    struct Undoing {
        Simulation*
            follower;  ///< It gets the fields around the change, by the same names; or null.
        std::function<void()> undo;
    };

    Simulation& adjoint;
    const std::vector<TraceWeights>& traces;
    std::vector<Undoing> changes{};
    /// Is called about ten times a second. If it gives true on any rank, `go_back` throws Error.
    std::function<bool()> is_interrupted{};
};

/// What an adjoint's simulation is made from. Its ghosts are zero. Throws as Taping::require_whole.
Follower adjoint_follower(Taping& tape, const ModelInstance& adjoint);

/// Collective. As Tape::go_back.
void go_back(Taping& tape, const Reversal& reversal);

}  // namespace halogen::detail
