#pragma once

#include <algorithm>
#include <utility>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/core/wall_clock.hpp>

namespace halogen::detail {

/// Spaces polls about a tenth of a second apart. Ranks cannot agree on a wall time without talking,
/// so they agree on the count of some work that should be reached by then.
class PollPace {
public:
    explicit PollPace(Index count = 0) : polled_(count), due_(count) {}

    bool is_due(Index count) const { return count >= due_; }

    /// Collective. Call it once the work so far has ended. `poll`'s own time does not count.
    template <class Poll>
    void run(const Communicator& ranks, Index count, Poll poll) {
        constexpr double period = 0.1, most_growth = 4;
        const double elapsed = ranks.reduce(wall_seconds() - polled_at_, MPI_MAX);
        const auto done = static_cast<double>(count - std::exchange(polled_, count));
        due_ = count + static_cast<Index>(done * std::min(period / elapsed, most_growth));
        poll();
        polled_at_ = wall_seconds();
    }

private:
    Index polled_, due_;
    double polled_at_ = wall_seconds();
};

}  // namespace halogen::detail
