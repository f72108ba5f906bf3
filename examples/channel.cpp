// Turbulent flow between two walls, driven by a fixed pressure gradient: the problem of J. Kim, P.
// Moin and R. Moser, Journal of Fluid Mechanics 177 (1987). The units are half the height and the
// friction velocity, so speeds are in wall units. The cells are finest at the walls.
//
// The box is 4 pi long and 4 pi / 3 wide. The grid slides along with the flow, which makes the
// differences more accurate and allows longer steps, but the velocities are relative to the walls.
//
// Each of Halogen's steps is one stage of Wray's third-order Runge-Kutta scheme, after which a
// pressure takes the divergence out of the velocity. So look at every third step.
//
//   channel --tolerance 1e-3
//   channel --re-tau 2 --disturbance 0 --size 2x32x2

#include <halogen/halogen.hpp>

namespace math = halogen::math;
using halogen::Coord;

HALOGEN_FN Coord along(int axis, int by) {
    return {axis == 0 ? by : 0, axis == 1 ? by : 0, axis == 2 ? by : 0};
}

// From the centre of the cell before that one to its own.
HALOGEN_FN double gap(const auto& n, Coord cell, int axis) {
    return (n.spacing(cell - along(axis, 1))[axis] + n.spacing(cell)[axis]) / 2;
}

// How long the stage was that has just ended.
HALOGEN_FN double last_stage(const auto& n) {
    return 3 * n.dt() * (n.step() % 3 == 1 ? 8. / 15 : n.step() % 3 == 2 ? 2. / 15 : 1. / 3);
}

struct Channel {
    // Each velocity lies on the cell's low face. `rate` is its acceleration in the last stage.
    struct Cell {
        double u, v, w, rate[3], pressure;
        HALOGEN_FIELDS(Cell, u, v, w, rate, pressure)
    };
    struct Output {
        double divergence, source;  // The source is that of the pressure.
        HALOGEN_FIELDS(Output, divergence, source)
    };
    static constexpr auto stencil = halogen::box<3>(1);
    static constexpr auto stretched = "y";
    static constexpr double sliding = 12;
    static constexpr int max_fused_steps = 0;  // A solve follows each step.
    static constexpr std::tuple offsets{halogen::offset(&Cell::u, {-0.5, 0, 0}),
                                        halogen::offset(&Cell::v, {0, -0.5, 0}),
                                        halogen::offset(&Cell::w, {0, 0, -0.5})};
    using Writes = halogen::Stages<halogen::Fields<&Cell::u, &Cell::v, &Cell::w, &Cell::rate>>;
    using Local = halogen::Fields<&Cell::rate>;

    double re_tau = 180, stretching = 1.55, disturbance = 1, tolerance = 1e-6;
    HALOGEN_PARAMETERS(Channel, re_tau, stretching, disturbance, tolerance)
    static constexpr std::tuple help{
        halogen::parameter(&Channel::re_tau, "The Reynolds number of friction").above(0),
        halogen::parameter(&Channel::stretching, "How much finer the cells are at the walls")
            .above(0),
        halogen::parameter(&Channel::disturbance, "The strength of the first eddies").at_least(0),
        halogen::parameter(&Channel::tolerance, "Of the pressure").above(0).below(1)};

    // Reichardt's profile, with rolls, waves across them, and noise.
    Cell initial(const halogen::Site<3>& site) const {
        const auto [x, y, z] = site.coordinates;
        const double wall = (1 - std::abs(y)) * re_tau, bump = 1 - y * y;
        const double mean = 2.5 * math::log(1 + 0.4 * wall) +
                            7.8 * (1 - math::exp(-wall / 11) - wall / 11 * math::exp(-wall / 3));
        const double phase = 6 * z + math::sin(2 * x + 2 * y) + 0.5 * math::sin(x + 1.5 * z);
        const double noise = disturbance * bump;
        return {
            mean + noise * site.normal(0),
            noise * (3 * bump * math::cos(phase) + site.normal(1)),
            noise * (2 * y * math::sin(phase) + 1.5 * math::sin(3 * x + 2 * y) + site.normal(2)),
            {},
            0};
    }

    HALOGEN_FN static double speed(const auto& n, int axis, Coord cell) {
        return axis == 0 ? n(cell).u : axis == 1 ? n(cell).v : n(cell).w;
    }

    // Of the momentum along `axis`, by advection and viscosity: through the low side across
    // `across`, of the volume around that cell's value. These means conserve energy.
    HALOGEN_FN double flux(const auto& n, int axis, int across, Coord cell) const {
        const Coord before = cell - along(across, 1), behind = cell - along(axis, 1);
        const double own = speed(n, axis, cell), other = speed(n, axis, before);
        const double mean = (own + other) / 2, stress = (own - other) * (1 / re_tau);
        const double of_grid = across == 0 ? sliding : 0;
        if (across == axis) return mean * (mean - of_grid) - stress / n.spacing(before)[axis];
        const double carrier = speed(n, across, cell) * n.spacing(cell)[axis] +
                               speed(n, across, behind) * n.spacing(behind)[axis];
        return mean * (carrier / (2 * gap(n, cell, axis)) - of_grid) -
               stress / gap(n, cell, across);
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const int stage = static_cast<int>(n.step() % 3);
        const double of_new = stage == 0 ? 8. / 15 : stage == 1 ? 5. / 12 : 3. / 4;
        const double of_old = stage == 0 ? 0 : stage == 1 ? -17. / 60 : -5. / 12;
        Cell next = n(Coord{});
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            double rate = axis == 0 ? 1 : 0;
            HALOGEN_UNROLL
            for (int across = 0; across < 3; ++across)
                rate += (flux(n, axis, across, {}) - flux(n, axis, across, along(across, 1))) /
                        (across == axis ? gap(n, {}, axis) : n.spacing()[across]);
            double& velocity = axis == 0 ? next.u : axis == 1 ? next.v : next.w;
            velocity += 3 * n.dt() * (of_new * rate + of_old * next.rate[axis]);
            next.rate[axis] = rate;
        }
        return next;
    }

    HALOGEN_FN Output output(const auto& n) const {
        const Cell c = n(Coord{});
        const halogen::Point h = n.spacing();
        const double divergence =
            (n(1, 0, 0).u - c.u) / h.x + (n(0, 1, 0).v - c.v) / h.y + (n(0, 0, 1).w - c.w) / h.z;
        return {divergence, -divergence / last_stage(n)};
    }

    struct Monitors {
        double bulk, centre, friction, divergence;
        HALOGEN_FIELDS(Monitors, bulk, centre, friction, divergence)
    };

    // On average, `friction` balances the pressure gradient, and so is 1.
    Monitors monitors(auto& sim) const {
        const halogen::Geometry& grid = sim.grid();
        const int rows = grid.size.y;
        std::vector<double> profile = sim.sum(&Cell::u, halogen::Along{.x = true, .z = true});
        double bulk = 0;
        for (int j = 0; j < rows; ++j) {
            profile[j] /= static_cast<double>(grid.size.x) * grid.size.z;
            bulk += profile[j] * grid.width(1, j) / 2;
        }
        return {bulk, (profile[(rows - 1) / 2] + profile[rows / 2]) / 2,
                (profile[0] / grid.width(1, 0) + profile.back() / grid.width(1, rows - 1)) / re_tau,
                sim.norm_max(&Output::divergence)};
    }
};

template <int Axis>
struct Projected {
    HALOGEN_FN double operator()(const auto& n) const {
        const double rise = n(Coord{}).pressure - n(along(Axis, -1)).pressure;
        return Channel::speed(n, Axis, {}) - last_stage(n) * rise / gap(n, {}, Axis);
    }
};

namespace {

void configure(Channel& model, halogen::RunOptions& options) {
    const Coord size = options.size;
    std::vector<double>& y = options.edges.y;
    for (int j = y.empty() ? 0 : size.y + 1; j <= size.y; ++j)
        y.push_back(math::tanh(model.stretching * (2. * j / size.y - 1)) /
                    math::tanh(model.stretching));
    const double dx = 4 * math::pi / size.x, dy = y[1] - y[0], dz = 4 * math::pi / 3 / size.z;
    options.spacing = {dx, 1, dz};
    // The scheme's limits, for viscosity at the walls and for the speeds that occur.
    const double viscous = 0.6 * model.re_tau / (1 / (dx * dx) + 1 / (dy * dy) + 1 / (dz * dz));
    options.dt = std::min(viscous, 1.7 / (10 / dx + 2 * size.y + 4 / dz)) / 3;
}

void project_after_each_step(halogen::Simulator<Channel>& sim) {
    using Cell = Channel::Cell;
    sim.every(1, [poisson = halogen::Poisson({.tolerance = sim.model().tolerance})](auto& s) {
        poisson.solve(s, &Cell::pressure, &Channel::Output::source);
        s.assign(&Cell::u, Projected<0>{});
        s.assign(&Cell::v, Projected<1>{});
        s.assign(&Cell::w, Projected<2>{});
    });
}

}  // namespace

int main(int argc, char** argv) {
    return halogen::run<Channel>(
        argc, argv,
        {.size = {256, 96, 128},
         .until = 40,
         .boundary = "x=periodic, z=periodic, y=value:0, pressure.y=gradient:0",
         .monitor_every = 150,
         .description = "Turbulent flow in a channel, by projection on a stretched grid."},
        {.configure = configure, .events = project_after_each_step});
}
