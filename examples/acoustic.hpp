#pragma once

// Acoustic waves, p_tt = c^2 (laplacian(p) + source): eighth order in space and second in time,
// with a Ricker wavelet at one point and a sponge that absorbs what leaves.

#include <sstream>

#include "ricker.hpp"

template <int Dims>
struct Acoustic {
    struct Cell {
        float pressure;
        HALOGEN_FIELDS(Cell, pressure)
    };
    struct Medium {
        float velocity;
        HALOGEN_FIELDS(Medium, velocity)
    };
    static constexpr auto stencil = halogen::star<Dims>(4);
    static constexpr bool remembers_previous = true;

    float speed = 1500;     // Everywhere, unless --init velocity=FILE.
    double frequency = 10;  // The wavelet's peak. It is centred on the time 1.5 / frequency.
    double amplitude = 1;
    double source_x = -1, source_y = -1, source_z = -1;
    int sponge = Dims == 2 ? 40 : 30;
    bool free_surface = false;
    static constexpr std::tuple help{
        halogen::parameter(&Acoustic::speed, "Unless --init fills the velocity"),
        halogen::parameter(&Acoustic::frequency, "The source's peak"),
        halogen::parameter(&Acoustic::amplitude, "Of the source"),
        halogen::parameter(&Acoustic::source_x, "From the low corner; negative for the middle"),
        halogen::parameter(&Acoustic::source_y, "Likewise"),
        halogen::parameter(&Acoustic::source_z, "Likewise"),
        halogen::parameter(&Acoustic::sponge, "The absorbing rim's width, in cells"),
        halogen::parameter(&Acoustic::free_surface, "At y = 0, in place of the sponge")};

    halogen::Point source{};
    halogen::Coord low_sponge{};
    halogen::Table<float> wavelet{};
    float dt_over_dx = 0, absorption = 0;

    void prepare(const halogen::GridInfo& grid) {
        const double dx = grid.spacing.x;
        if (grid.spacing.y != dx || grid.spacing[Dims - 1] != dx)
            throw halogen::InputError(Dims == 2 ? "the cells must be square"
                                                : "the cells must be cubes");
        for (int axis = 0; axis < Dims; ++axis) {
            const double at = halogen::Point{source_x, source_y, source_z}[axis] / dx;
            if (!(at < grid.size[axis])) throw halogen::InputError("the source is off the grid");
            const int middle = grid.size[axis] / 2;
            source[axis] = grid.origin[axis] + (at < 0 ? middle + 0.5 : at) * dx;
        }
        wavelet = ricker(frequency, grid.dt, amplitude / (Dims == 3 ? dx : 1));
        dt_over_dx = static_cast<float>(grid.dt / dx);
        absorption = sponge > 0 ? static_cast<float>(20.0 / sponge / sponge / sponge) : 0;
        low_sponge = {sponge, free_surface ? 0 : sponge, sponge};
    }

    Medium medium(const halogen::Site<Dims>& /*site*/) const { return {speed}; }

    HALOGEN_FN Cell update(const auto& n) const {
        using halogen::Coord;
        constexpr auto weight = halogen::stencil_weights<float, 8>(halogen::Difference::second);
        const auto both = [&](Coord offset) {
            return n(Coord{} - offset).pressure + n(offset).pressure;
        };
        const float p = n(Coord{}).pressure;
        float laplacian = Dims * weight[0] * p;
        HALOGEN_UNROLL
        for (int k = 1; k <= 4; ++k) {
            float around = both({k, 0, 0}) + both({0, k, 0});
            if constexpr (Dims == 3) around += both({0, 0, k});
            laplacian += weight[k] * around;
        }

        const float courant = n.medium().velocity * dt_over_dx;
        return Cell{p + kept(n.position(), n.size(), courant) *
                            (p - n.previous().pressure + courant * courant * laplacian)};
    }

    // The sponge slows the change of pressure, with the square of the depth into it.
    HALOGEN_FN float kept(halogen::Coord at, halogen::Coord size, float courant) const {
        const auto squared_depth = [&](int axis) {
            const auto depth = static_cast<float>(
                std::max({low_sponge[axis] - at[axis], sponge + 1 - size[axis] + at[axis], 0}));
            return depth * depth;
        };
        float across = squared_depth(1);
        if constexpr (Dims == 3) across += squared_depth(2);
        return std::max(1 - absorption * courant * (squared_depth(0) + across), 0.F);
    }
};

// The wavelet joins the Laplacian, with the velocity and the sponge of the cell that holds it.
template <class Model>
void shoot(halogen::Simulator<Model>& sim) {
    const Model& model = sim.model();
    const halogen::Geometry& grid = sim.grid();
    halogen::Coord cell;
    for (int axis = 0; axis < grid.dims; ++axis)
        cell[axis] =
            std::min(static_cast<int>((model.source[axis] - grid.origin[axis]) / grid.spacing.x),
                     grid.size[axis] - 1);
    const float courant =
        sim.read(&Model::Medium::velocity, {cell, cell + halogen::Coord{1, 1, 1}})[0] *
        model.dt_over_dx;
    std::vector<float> samples(model.wavelet.size());
    for (halogen::Index step = 0; step < model.wavelet.size(); ++step)
        samples[step] =
            model.kept(cell, grid.size, courant) * courant * courant * model.wavelet[step];
    sim.inject(&Model::Cell::pressure, {model.source}, samples);
}

template <class Model>
void check_stability(halogen::Simulator<Model>& sim) {
    double fastest = 0;
    sim.each_member([&](int /*member*/) {
        fastest = std::max(fastest, sim.norm_max(&Model::Medium::velocity));
    });
    const double limit = (sim.grid().dims == 2 ? 0.55 : 0.45) * sim.grid().spacing.x / fastest;
    if (sim.dt() > limit)
        throw halogen::InputError(
            "the time step is unstable at the highest velocity: give a --dt below " +
            (std::ostringstream() << limit).str());
}
