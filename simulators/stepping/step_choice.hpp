#pragma once

// How a model's `stable_dt` becomes the next step, the same on the host and the device.

#include <halogen/simulators/model/kernel.hpp>

namespace halogen::detail {

/// A run of steps, which ends at a given time or at a limit that cannot be taken.
struct Stretch {
    Clock clock;  ///< As the steps so far have left it.
    Index step;
    double until;
    Tempo tempo{};             ///< Of the last step.
    Index refused = no_limit;  ///< The limit_key that has halted it, if one has.

    /// Chooses the next step, from the least limit_key of all cells. False if there is none.
    HALOGEN_FN bool take_step(Index key) {
        constexpr double endless_time = std::numeric_limits<double>::infinity();
        // A step may be so much too long if it then lands, and none may be so short a share of the
        // time so far.
        constexpr double slack = 1e-9, collapsed = 1e-12;
        const double now = clock.time_at(step), left = until - now;
        const auto limit = __builtin_bit_cast(double, key);
        const bool has_landed = has_reached(now, until);
        if (!has_landed && (key <= limit_key(0) || limit < collapsed * now)) refused = key;
        tempo.is_halted = has_landed || refused != no_limit;
        if (tempo.is_halted) return false;

        const double dt = limit < endless_time ? limit : left < endless_time ? left : clock.dt;
        // While dt stays, the time is a product and gathers no rounding errors.
        if (dt != clock.dt) clock = {dt, step, now};
        ++step;
        if (left <= dt * (1 + slack) || has_reached(clock.time_at(step), until))
            clock = {left, step, until};
        tempo = {clock.dt, now, false};
        return true;
    }
};

/// What a device keeps while it takes a Stretch by itself.
struct DeviceStretch {
    static constexpr int most_steps = 128;

    Index least;  ///< As in Launch.
    Stretch stretch;
    double times[most_steps];  ///< After each step.
};

/// Queues the choice of step `i` of a stretch, which `first` describes.
void choose_step_on_device(DeviceStretch* state, const Stretch& first, int i, CUstream_st* stream);

}  // namespace halogen::detail
