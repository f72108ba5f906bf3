#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/loop/schedule.hpp>

namespace halogen::detail {
namespace {

bool has_reached(const Clock& clock, Index step, double time) {
    constexpr double rounding = 1e-13;
    return clock.time_at(step) * (1 + rounding) >= time;
}

}  // namespace

Index step_reaching(const Clock& clock, Index from, double time) {
    constexpr double too_far = 0x1p52;
    const double estimate = std::floor((time - clock.time_at(from)) / clock.dt);
    if (!(estimate < too_far)) return never;
    Index step = from + static_cast<Index>(std::max(estimate - 1, 0.0));
    while (!has_reached(clock, step, time)) ++step;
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
    double multiple = std::floor(clock.time_at(step) / interval_) + 1;
    if (has_reached(clock, step, multiple * interval_)) multiple += 1;
    return step_reaching(clock, step + 1, multiple * interval_);
}

}  // namespace halogen::detail
