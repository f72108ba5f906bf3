#pragma once

#include <optional>
#include <vector>

#include <halogen/comm/communicator.hpp>
#include <halogen/comm/partition.hpp>

namespace halogen::detail {

/// Cuts for which every part would take equally long, given the `seconds` that each took, with no
/// part thinner than `thinnest`.
std::vector<int> balanced_cuts(const std::vector<int>& cuts, const std::vector<double>& seconds,
                               int thinnest);

struct Rebalancing {
    Partition partition;
    double seconds_saved;  ///< In a stretch of steps like the one that was timed.
};

/// Collective. The move of one axis's cuts that gains the most, if the gain is above the noise.
std::optional<Rebalancing> propose_balance(const Communicator& communicator,
                                           const Partition& partition, double own_seconds,
                                           int thinnest);

}  // namespace halogen::detail
