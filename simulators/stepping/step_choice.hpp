#pragma once

// How a model's `stable_dt` becomes the next step, the same on the host and the device.

#include <cmath>

#include <halogen/simulators/model/kernel.hpp>

namespace halogen::detail {

/// What bounds the step while the cells do not. Checkpoints keep it.
struct StepCeiling {
    static constexpr double none = std::numeric_limits<double>::infinity();
    /// When the first water falls on dry ground, its limit is far longer than the time in which the
    /// state changes. So the step grows from `dt` by at most this factor, until it meets the limit.
    static constexpr double growth = 1.1;

    double dt;              ///< The step that is taken when no cell has a limit.
    double longest = none;  ///< For the next step, while the step is growing.

    /// The next step, for the least limit of all cells.
    HALOGEN_FN double apply(double limit) {
        const double step = limit == none ? dt : limit < longest ? limit : longest;
        longest = step == limit ? none : step * growth;
        return step;
    }
};

/// Consecutive steps, which end at a given time or at a limit that cannot be taken.
struct StepSequence {
    /// The last steps before `until` share the remaining time evenly, so that none is a sliver.
    /// Earlier ones do not depend on `until`.
    static constexpr double most_sharing_steps = 16;
    /// A step may be too long by this share, if it then lands on `until`.
    static constexpr double slack = 1e-9;
    /// A limit below this share of the time so far has collapsed.
    static constexpr double collapsed = 1e-12;

    Clock clock;  ///< As the steps so far have left it.
    Index step;
    double until;
    StepCeiling ceiling;
    ChosenStep last{};
    Index refused = no_limit;  ///< The limit_key that has halted it, if one has.

    /// Chooses the next step, from the least limit_key of all cells. False if there is none.
    HALOGEN_FN bool take_step(Index key) {
        const double now = clock.time_at(step), left = until - now;
        const auto limit = __builtin_bit_cast(double, key);
        const bool has_landed = has_reached(now, until);
        if (!has_landed && (key <= limit_key(0) || limit < collapsed * now)) refused = key;
        last.is_halted = has_landed || refused != no_limit;
        if (last.is_halted) return false;

        double dt = ceiling.apply(limit);
        const double tolerance = slack * dt + time_tolerance * now;
        const double steps = std::ceil((left - tolerance) / dt);
        if (steps > 1 && steps <= most_sharing_steps && steps * dt > left + tolerance)
            dt = left / steps;
        // While dt stays, the time is a product and gathers no rounding errors.
        if (dt != clock.dt) clock = {dt, step, now};
        ++step;
        if (steps <= 1 || has_reached(clock.time_at(step), until)) clock = {left, step, until};
        last = {clock.dt, now, false};
        return true;
    }
};

/// What a device keeps while it chooses the steps of a sequence by itself.
struct DeviceSequence {
    static constexpr int most_steps = 128;

    Index least;  ///< As in Launch.
    StepSequence sequence;
    double times[most_steps];  ///< After each step.
};

/// Queues the choice of step `i` of the sequence that starts as `first`.
void choose_step_on_device(DeviceSequence* state, const StepSequence& first, int i,
                           CUstream_st* stream);

}  // namespace halogen::detail
