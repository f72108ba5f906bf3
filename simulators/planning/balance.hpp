#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/comm/partition/partition.hpp>

namespace halogen::detail {

/// Cuts for which every part would take equally long, given the `seconds` that each took, with no
/// part thinner than `thinnest`. `work` is that of each slice of cells, or empty if all have the
/// same.
std::vector<int> balanced_cuts(const std::vector<int>& cuts, const std::vector<double>& seconds,
                               int thinnest, std::span<const double> work = {});

/// Collective. Gives that work for the slices across an axis.
using WorkAlong = std::function<std::vector<double>(int axis)>;

struct Rebalancing {
    Partition partition;
    double seconds_saved;  ///< In as many steps as were timed.
};

/// Collective. The move of one axis's cuts that gains the most, if the gain is above the noise.
std::optional<Rebalancing> propose_balance(const Communicator& communicator,
                                           const Partition& partition, double own_seconds,
                                           int thinnest, const WorkAlong& work_along = {});

/// Decides when other cuts are worth the move.
class Balancer {
public:
    /// `move_seconds` is what the first move is expected to take.
    explicit Balancer(double move_seconds) : move_seconds_(move_seconds) {}

    /// Collective. `computed` is this rank's seconds of computing so far. Gives cuts that will have
    /// paid for the move after `windows` more spans like the one since the last call.
    std::optional<Partition> propose(const Communicator& communicator, const Partition& partition,
                                     double computed, int thinnest, double windows,
                                     const WorkAlong& work_along);
    void note_move(double seconds);
    /// Proposes no more.
    void give_up();

    int moves() const { return moves_; }

private:
    double move_seconds_;
    double computed_ = 0;
    int moves_ = 0;
};

}  // namespace halogen::detail
