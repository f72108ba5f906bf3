#pragma once

#include <limits>

#include <halogen/core/geometry/clock.hpp>

namespace halogen::detail {

inline constexpr Index never = std::numeric_limits<Index>::max();

/// The first step from `from` on that has reached `time`. Rounding errors do not cost a step.
Index step_reaching(const Clock& clock, Index from, double time);

/// When an event is due. It keeps no state, so a restart changes nothing.
class Schedule {
public:
    /// Each throws InputError unless the interval is positive.
    Schedule(Index steps);
    Schedule(Time interval);

    /// The first step after `step` at which a multiple of the interval is reached.
    Index next(const Clock& clock, Index step) const;

    /// One of the two is 0.
    Index steps() const { return steps_; }
    double interval() const { return interval_; }
    bool is_timed() const { return steps_ == 0; }
    /// The first multiple of a timed one's interval that has not been reached.
    double next_time(double now) const;

private:
    Index steps_ = 0;
    double interval_ = 0;
};

}  // namespace halogen::detail
