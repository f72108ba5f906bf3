#pragma once

// The waves of migration, and how it goes through them backwards.

#include "ricker.hpp"

// Acoustic waves, to eighth order in space. `wave` is the pressure over `gain`, which makes the
// step symmetric: so the model is its own adjoint, sponge and all.
struct Echo {
    struct Cell {
        float wave;
        HALOGEN_FIELDS(Cell, wave)
    };
    struct Medium {
        float kept;  // Of the wave's change in a step: under 1 in a sponge.
        float gain;  // The cells that a wave goes in a step, times the root of that.
        HALOGEN_FIELDS(Medium, kept, gain)
    };
    static constexpr auto stencil = halogen::star<2>(4);
    static constexpr bool remembers_previous = true;
    static constexpr int max_fused_steps = 1;

    HALOGEN_FN Cell update(const auto& n) const {
        constexpr auto w = halogen::stencil_weights<float, 8>(halogen::Difference::second);
        const auto pressure = [&](int x, int y) { return n.medium(x, y).gain * n(x, y).wave; };
        float laplacian = 2 * w[0] * pressure(0, 0);
        HALOGEN_UNROLL
        for (int k = 1; k <= 4; ++k)
            laplacian +=
                w[k] * ((pressure(-k, 0) + pressure(k, 0)) + (pressure(0, -k) + pressure(0, k)));
        const float now = n(0, 0).wave;
        return Cell{now + n.medium().kept * (now - n.previous().wave) +
                    n.medium().gain * laplacian};
    }
};

// The most states that can be gone through backwards with so many saved, if no step is taken more
// than `repeats` times: Griewank, Optimization Methods and Software 1 (1992).
inline double reversible(halogen::Index slots, int repeats) {
    double count = repeats < 0 ? 0 : 1;
    for (int i = 1; i <= repeats; ++i) count = count * static_cast<double>(slots + i) / i;
    return count;
}

// Calls `visit` with the simulator at each of `count` steps, `stride` apart, from the last back to
// the present one. It holds at most `slots` saved states, and takes the fewest steps for that.
template <class Model>
void go_backwards(halogen::Simulator<Model>& sim, halogen::Index count, halogen::Index stride,
                  halogen::Index slots, const std::function<void()>& visit) {
    if (count > 1) {
        const halogen::SavedState saved = sim.save();
        while (count > 1) {
            int repeats = 1;
            while (reversible(slots, repeats) < static_cast<double>(count)) ++repeats;
            const auto before = static_cast<halogen::Index>(
                std::max({1., reversible(slots, repeats - 2),
                          static_cast<double>(count) - reversible(slots - 1, repeats)}));
            sim.run_to(saved.step() + before * stride);
            go_backwards(sim, count - before, stride, slots - 1, visit);
            sim.restore(saved);
            count = before;
        }
    }
    visit();
}
