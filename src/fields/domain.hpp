#pragma once

#include <functional>

#include <halogen/comm/halo/halo.hpp>
#include <halogen/comm/mpi/rank_group.hpp>
#include <halogen/fields/memory/workspace.hpp>

namespace halogen::detail {

/// Where a grid's cells are: on which ranks, and in which memory on this one.
struct Domain {
    RankGroup ranks;
    Partition partition;
    Workspace& workspace;
    bool loopback = false;  ///< As for Halo.

    Box owned() const { return partition.box_of(ranks.placed.rank()); }
    Halo halo() const { return {partition, ranks.placed.rank(), loopback}; }
};

/// Collective. Runs `allocate`, which must not communicate and takes about so much host memory on
/// this rank. Throws InputError on all ranks if the memory is not there.
void allocate_or_refuse(const Domain& domain, Index host_bytes,
                        const std::function<void()>& allocate);

}  // namespace halogen::detail
