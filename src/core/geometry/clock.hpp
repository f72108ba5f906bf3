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

}  // namespace detail
}  // namespace halogen
