#pragma once

// The waves of migration, forwards and backwards.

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

    HALOGEN_FN static float next(const auto& n, float earlier, auto wave_of) {
        constexpr auto w = halogen::stencil_weights<float, 8>(halogen::Difference::second);
        const auto pressure = [&](int x, int y) { return n.medium(x, y).gain * wave_of(n(x, y)); };
        float laplacian = 2 * w[0] * pressure(0, 0);
        HALOGEN_UNROLL
        for (int k = 1; k <= 4; ++k)
            laplacian +=
                w[k] * ((pressure(-k, 0) + pressure(k, 0)) + (pressure(0, -k) + pressure(0, k)));
        const float now = wave_of(n(0, 0));
        return now + n.medium().kept * (now - earlier) + n.medium().gain * laplacian;
    }

    HALOGEN_FN Cell update(const auto& n) const {
        return Cell{next(n, n.previous().wave, [](const Cell& cell) { return cell.wave; })};
    }
};

// Goes back through a tape of those waves, and sums the products of the two.
struct Imaging {
    struct Cell {
        float bar_wave, later;  // The receivers' wave, now and one step later.
        float after_wave;       // The source's, which the tape fills in.
        float image;
        HALOGEN_FIELDS(Cell, bar_wave, later, after_wave, image)
    };
    using Medium = Echo::Medium;
    static constexpr auto stencil = Echo::stencil;
    static constexpr int max_fused_steps = 0;
    using Writes = halogen::Stages<halogen::Fields<&Cell::bar_wave, &Cell::later, &Cell::image>>;
    using Local = halogen::Fields<&Cell::later, &Cell::after_wave, &Cell::image>;

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell own = n(0, 0);
        return {Echo::next(n, own.later, [](const Cell& cell) { return cell.bar_wave; }),
                own.bar_wave, own.after_wave, own.image + own.bar_wave * own.after_wave};
    }
};
