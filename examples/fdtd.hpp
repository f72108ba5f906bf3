#pragma once

// The model of fdtd: Maxwell's equations on Yee's grid, in a conducting box with an antenna.

#include <halogen/halogen.hpp>

struct Fdtd {
    struct Cell {
        float ex, ey, ez, hx, hy, hz;
        HALOGEN_FIELDS(Cell, ex, ey, ez, hx, hy, hz)
    };
    static constexpr auto stencil = halogen::star<3>(1);

    // H moves on from the curl of E, and then E from the curl of the new H.
    static constexpr int stages = 2;
    using Writes = halogen::Stages<halogen::Fields<&Cell::hx, &Cell::hy, &Cell::hz>,
                                   halogen::Fields<&Cell::ex, &Cell::ey, &Cell::ez>>;

    // Each stage reads what it writes in its own cell only, so one copy of the fields is enough.
    static constexpr std::tuple reads{halogen::read(&Cell::ex, {{0, 0, 0}}),
                                      halogen::read(&Cell::ey, {{0, 0, 0}}),
                                      halogen::read(&Cell::ez, {{0, 0, 0}}),
                                      halogen::read(&Cell::hx, {{0, 0, 0}}),
                                      halogen::read(&Cell::hy, {{0, 0, 0}}),
                                      halogen::read(&Cell::hz, {{0, 0, 0}}),
                                      halogen::read(&Cell::ex, {{0, -1, 0}, {0, 0, -1}}).stage(0),
                                      halogen::read(&Cell::ey, {{0, 0, -1}, {-1, 0, 0}}).stage(0),
                                      halogen::read(&Cell::ez, {{-1, 0, 0}, {0, -1, 0}}).stage(0),
                                      halogen::read(&Cell::hx, {{0, 1, 0}, {0, 0, 1}}).stage(1),
                                      halogen::read(&Cell::hy, {{0, 0, 1}, {1, 0, 0}}).stage(1),
                                      halogen::read(&Cell::hz, {{1, 0, 0}, {0, 1, 0}}).stage(1)};

    // E lies on the cell's high edges, and H on its high faces.
    static constexpr std::tuple offsets{
        halogen::offset(&Cell::ex, {0, 0.5, 0.5}), halogen::offset(&Cell::hx, {0.5, 0, 0}),
        halogen::offset(&Cell::ey, {0.5, 0, 0.5}), halogen::offset(&Cell::hy, {0, 0.5, 0}),
        halogen::offset(&Cell::ez, {0.5, 0.5, 0}), halogen::offset(&Cell::hz, {0, 0, 0.5})};

    double pulse_steps = 8;
    double amplitude = 1;
    HALOGEN_PARAMETERS(Fdtd, pulse_steps, amplitude)
    static constexpr std::tuple help{
        halogen::parameter(&Fdtd::pulse_steps, "The pulse's width").at_least(1).at_most(1e6),
        halogen::parameter(&Fdtd::amplitude, "Of the pulse")};

    halogen::Coord antenna{};
    halogen::Table<float> current{};
    float cx = 0, cy = 0, cz = 0;  // dt over each spacing.

    void prepare(const halogen::GridInfo& grid) {
        cx = static_cast<float>(grid.dt / grid.spacing.x);
        cy = static_cast<float>(grid.dt / grid.spacing.y);
        cz = static_cast<float>(grid.dt / grid.spacing.z);
        if (cx * cx + cy * cy + cz * cz > 1)
            throw halogen::InputError(
                "the time step is unstable: give a --dt of at most 0.57 of "
                "the smallest spacing");
        antenna = {grid.size.x / 3, grid.size.y / 3, grid.size.z / 3};

        // The slope of a Gaussian, which leaves no charge behind.
        std::vector<float> values;
        for (int step = 0; step <= 8 * pulse_steps; ++step) {
            const double t = step / pulse_steps - 4;
            values.push_back(static_cast<float>(amplitude * t * halogen::math::exp(-t * t)));
        }
        current = values;
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell c = n(0, 0, 0);
        if constexpr (stage == 0) {
            // The ghosts are zero, which makes the low walls conduct.
            const Cell x = n(-1, 0, 0), y = n(0, -1, 0), z = n(0, 0, -1);
            c.hx -= cy * (c.ez - y.ez) - cz * (c.ey - z.ey);
            c.hy -= cz * (c.ex - z.ex) - cx * (c.ez - x.ez);
            c.hz -= cx * (c.ey - x.ey) - cy * (c.ex - y.ex);
        } else {
            const Cell x = n(1, 0, 0), y = n(0, 1, 0), z = n(0, 0, 1);
            const float pulse = current[n.step()], kick = n.position() == antenna ? pulse : 0;
            c.ex += cy * (y.hz - c.hz) - cz * (z.hy - c.hy) + kick;
            c.ey += cz * (z.hx - c.hx) - cx * (x.hz - c.hz) + kick;
            c.ez += cx * (x.hy - c.hy) - cy * (y.hx - c.hx) + kick;
            // The high walls pass through the last cells' edges.
            if (!n.inside(0, 1, 1)) c.ex = 0;
            if (!n.inside(1, 0, 1)) c.ey = 0;
            if (!n.inside(1, 1, 0)) c.ez = 0;
        }
        return c;
    }
};
