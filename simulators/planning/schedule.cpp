#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/planning/schedule.hpp>

namespace halogen::detail {

Index step_reaching(const Clock& clock, Index from, double time) {
    constexpr double too_far = 0x1p52;
    const double estimate = std::floor((time - clock.time_at(from)) / clock.dt);
    if (!(estimate < too_far)) return never;
    Index step = from + static_cast<Index>(std::max(estimate - 1, 0.0));
    while (!has_reached(clock.time_at(step), time)) ++step;
    return step;
}

Schedule::Schedule(Index steps) : steps_(steps) {
    if (steps < 1) throw InputError(fmt::format("an event cannot come every {} steps", steps));
}

Schedule::Schedule(Time interval) : interval_(interval.value) {
    if (!(interval_ > 0) || !std::isfinite(interval_))
        throw InputError(fmt::format("an event cannot come at time intervals of {}", interval_));
}

Index Schedule::next(const Clock& clock, Index step) const {
    if (steps_ > 0) return (step / steps_ + 1) * steps_;
    return step_reaching(clock, step + 1, next_time(clock.time_at(step)));
}

double Schedule::next_time(double now) const {
    const double multiple = std::floor(now / interval_) + 1;
    return (multiple + (has_reached(now, multiple * interval_) ? 1 : 0)) * interval_;
}

}  // namespace halogen::detail
