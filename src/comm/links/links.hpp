#pragma once

#include <map>
#include <memory>

#include <halogen/comm/halo/halo.hpp>
#include <halogen/comm/links/machine.hpp>
#include <halogen/comm/mpi/rank_group.hpp>

namespace halogen::detail {

class NcclRanks;

/// How one rank reaches its neighbours, if its cells are on a GPU.
struct Links {
    std::map<int, Transport> kinds;  ///< By rank. Any other is staged.
    std::shared_ptr<NcclRanks> nccl{};

    Transport to(int rank) const;
    /// Each kind that is listed, once.
    std::vector<Transport> transports() const;
};

/// Collective. Describes the placed ranks, and for that tries to open its neighbours' memory.
Machine survey_machine(const RankGroup& ranks, const Halo& halo, bool on_gpu, Transport asked);

/// The links of `rank` under a scheme. The caller adds the NCCL communicator, if they need one.
Links links_of(const Machine& machine, const Scheme& scheme, int rank, const Halo& halo);

}  // namespace halogen::detail
