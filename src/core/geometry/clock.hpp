#pragma once

#include <halogen/core/geometry/coord.hpp>

namespace halogen {

/// Simulated time, where a plain number would mean steps.
struct Time {
    double value;
};

namespace detail {

/// Time as a function of the step, so that it depends on neither depth nor restarts.
struct Clock {
    double dt = 1;
    Index base_step = 0;  ///< The step at which dt last changed, and the time then.
    double base_time = 0;

    HALOGEN_FN constexpr double time_at(Index step) const {
        return base_time + static_cast<double>(step - base_step) * dt;
    }
};

/// Times that differ by less than this share are the same, so rounding errors do not cost a step.
inline constexpr double time_tolerance = 1e-13;

HALOGEN_FN constexpr bool has_reached(double now, double time) {
    return now * (1 + time_tolerance) >= time;
}

/// The step that a device is taking, where it chooses each dt by itself.
struct ChosenStep {
    double dt, time;
    bool is_halted;  ///< Then the step is not to be taken.
};

}  // namespace detail
}  // namespace halogen
