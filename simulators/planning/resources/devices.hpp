#pragma once

// Which GPU a rank takes.

#include <memory>

#include <halogen/comm/mpi/communicator.hpp>

namespace halogen::detail {

/// All that the choice depends on. A device of -1 is none.
struct DeviceSituation {
    int visible = 1;
    int place = 0;    ///< Among the ranks on its host that want a GPU, of any communicator.
    int asked = -1;   ///< By the options.
    int held = -1;    ///< By this thread's other simulators.
    int in_use = -1;  ///< By the program.
    /// Whether this communicator has several GPU ranks on the host, and all use GPU 0. That is
    /// where a program ends up that has used CUDA without a choice.
    bool crowded = false;
};

/// Throws InputError if the one that was asked for cannot be had.
int device_for(const DeviceSituation& situation);

/// Collective. The GPU that this rank would take now, or -1 unless it `wants` one. Throws
/// InputError on all ranks.
int choose_device(const Communicator& all, const Communicator& node, bool wants, int asked);

/// Collective. Makes that GPU the current one and returns its number, or null. The thread's later
/// simulators take the same GPU for as long as the result lives.
std::shared_ptr<const int> claim_device(const Communicator& all, const Communicator& node,
                                        bool wants, int asked);

}  // namespace halogen::detail
