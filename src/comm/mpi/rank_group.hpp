#pragma once

#include <halogen/comm/mpi/communicator.hpp>

namespace halogen::detail {

/// The ranks that share a grid.
struct RankGroup {
    /// Collective.
    explicit RankGroup(MPI_Comm parent)
        : all(parent), node(all.node()), placed(all.split(0, node.broadcast(all.rank()))) {}

    Communicator all;     ///< In the parent's order.
    Communicator node;    ///< Those on this node.
    Communicator placed;  ///< All, renumbered node by node. A partition uses these numbers.
};

}  // namespace halogen::detail
