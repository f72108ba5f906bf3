#pragma once

#include <deque>
#include <vector>

#include <halogen/core/wall_clock.hpp>
#include <halogen/storage/device/event.hpp>
#include <halogen/storage/device/stream.hpp>

namespace halogen::detail {

/// Splits the time of a stream into computing and waiting for halos, without holding it up.
/// With an empty stream, it is the calling thread's time.
class Stopwatch {
public:
    enum class Spent { elsewhere, computing, waiting };
    struct Totals {
        double computing = 0, waiting = 0;
    };

    explicit Stopwatch(const Stream& stream) : stream_(stream) {}

    /// Says how the time since the last lap was spent.
    void lap(Spent spent);
    /// Waits for the stream.
    Totals totals();

private:
    void add(Spent spent, double seconds);
    void collect(std::size_t keep);

    const Stream& stream_;
    Totals totals_;
    double last_ = 0;
    std::deque<std::pair<Event, Spent>> laps_;
    std::vector<Event> spare_;
};

}  // namespace halogen::detail
