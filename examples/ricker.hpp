#pragma once

#include <halogen/halogen.hpp>

// Ricker's wavelet at each step, from the time `first` on. Its peak of 1 comes at 1.5 / frequency.
inline std::vector<float> ricker(double frequency, double dt, double scale, double first = 0) {
    const double steps = 3 / (frequency * dt);
    if (!(steps > 0 && steps < 1e7))
        throw halogen::InputError("the frequency must be positive, and over 3e-7 / dt");
    std::vector<float> values;
    for (int step = 0; step < steps; ++step) {
        const double phase = halogen::math::pi * (frequency * (first + step * dt) - 1.5);
        values.push_back(static_cast<float>(scale * (1 - 2 * phase * phase) *
                                            halogen::math::exp(-phase * phase)));
    }
    return values;
}
