#pragma once

#include <functional>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/comm/partition/partition.hpp>

namespace halogen::detail {

/// Collective. Moves the cells `box` of one partition to `by` further on in another, as far as they
/// change owner: `read` packs a box that this rank gives away into host memory, and `write` unpacks
/// one that it gets. Cells that stay on their rank are the caller's to copy.
void redistribute(const Communicator& communicator, const Partition& from, const Partition& to,
                  const Box& box, Coord by, Index cell_bytes,
                  const std::function<void(const Box&, void*)>& read,
                  const std::function<void(const Box&, const void*)>& write);

}  // namespace halogen::detail
