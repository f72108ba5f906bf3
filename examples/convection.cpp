// Boussinesq flow in a closed square, with a hot wall at x = 0 and a cold one opposite: the problem
// of G. de Vahl Davis, International Journal for Numerical Methods in Fluids 3 (1983). The units
// are the width, and the time that heat takes to diffuse across. After each explicit step, a
// pressure takes the divergence out of the velocity.
//
//   convection --rayleigh 1e6 --size 192x192

#include <halogen/halogen.hpp>

struct Convection {
    // u and v lie on the cell's low faces. The boundary holds them at 0 on the walls.
    struct Cell {
        double temperature, u, v, potential;
        HALOGEN_FIELDS(Cell, temperature, u, v, potential)
    };
    struct Output {
        double divergence;
        HALOGEN_FIELDS(Output, divergence)
    };
    static constexpr auto stencil = halogen::box<2>(1);
    static constexpr std::tuple offsets{halogen::offset(&Cell::u, {-0.5, 0}),
                                        halogen::offset(&Cell::v, {0, -0.5})};

    double rayleigh = 1e5, prandtl = 0.71, tolerance = 1e-8, steady = 1e-4;
    HALOGEN_PARAMETERS(Convection, rayleigh, prandtl, tolerance, steady)
    static constexpr std::tuple help{
        halogen::parameter(&Convection::rayleigh, "The Rayleigh number").at_least(0),
        halogen::parameter(&Convection::prandtl, "The Prandtl number").above(0),
        halogen::parameter(&Convection::tolerance, "Of the pressure's relative residual")
            .above(0)
            .below(1),
        halogen::parameter(&Convection::steady, "The unrest below which the run ends").at_least(0)};

    Cell initial(const halogen::Site<2>& site) const {
        return {0.5 - (site.position.x + 0.5) / site.size.x, 0, 0, 0};
    }

    // Diffusion's limit, and that of central differences for advection.
    HALOGEN_FN double stable_dt(const auto& n) const {
        const halogen::Point h = n.spacing();
        const double speed2 = n(0, 0).u * n(0, 0).u + n(0, 0).v * n(0, 0).v;
        return std::min(std::min(prandtl, 1.0) / speed2,
                        0.45 / (std::max(prandtl, 1.0) * (1 / (h.x * h.x) + 1 / (h.y * h.y))));
    }

    // Through the face that lies that way, along its axis.
    HALOGEN_FN static double heat_flux(const auto& n, int axis, int way) {
        const halogen::Coord to{axis == 0 ? way : 0, axis == 1 ? way : 0};
        const Cell own = n(0, 0), other = n(to), high = way > 0 ? other : own;
        return (axis == 0 ? high.u : high.v) * 0.5 * (own.temperature + other.temperature) -
               way * (other.temperature - own.temperature) / n.spacing()[axis];
    }

    HALOGEN_FN static double warming(const auto& n) {
        return (heat_flux(n, 0, -1) - heat_flux(n, 0, 1)) / n.spacing().x +
               (heat_flux(n, 1, -1) - heat_flux(n, 1, 1)) / n.spacing().y;
    }

    // Of the velocity along an axis, by advection and viscosity.
    HALOGEN_FN double acceleration(const auto& n, int axis) const {
        const auto to = [&](int along, int across) {
            return axis == 0 ? halogen::Coord{along, across} : halogen::Coord{across, along};
        };
        const auto own = [&](int i, int j) { return axis == 0 ? n(to(i, j)).u : n(to(i, j)).v; };
        const auto cross = [&](int i, int j) { return axis == 0 ? n(to(i, j)).v : n(to(i, j)).u; };
        const double w = own(0, 0), h = n.spacing()[axis], k = n.spacing()[1 - axis];
        const auto ahead = [&](int way) {
            const double mean = 0.5 * (w + own(way, 0));
            return mean * mean - prandtl * way * (own(way, 0) - w) / h;
        };
        const auto aside = [&](int way) {
            const double other = own(0, way);
            const int face = way > 0 ? 1 : 0;
            return 0.25 * (cross(-1, face) + cross(0, face)) * (w + other) -
                   prandtl * way * (other - w) / k;
        };
        return (ahead(-1) - ahead(1)) / h + (aside(-1) - aside(1)) / k;
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell c = n(0, 0);
        const double lift = rayleigh * prandtl * 0.5 * (c.temperature + n(0, -1).temperature);
        return {c.temperature + n.dt() * warming(n), c.u + n.dt() * acceleration(n, 0),
                c.v + n.dt() * (acceleration(n, 1) + lift), c.potential};
    }

    HALOGEN_FN Output output(const auto& n) const {
        return Output{(n(1, 0).u - n(0, 0).u) / n.spacing().x +
                      (n(0, 1).v - n(0, 0).v) / n.spacing().y};
    }

    struct Inflow {
        HALOGEN_FN double operator()(const auto& n) const { return heat_flux(n, 0, -1); }
    };
    struct Warming {
        HALOGEN_FN double operator()(const auto& n) const { return warming(n); }
    };
    struct Monitors {
        double nusselt, unrest, divergence;
        HALOGEN_FIELDS(Monitors, nusselt, unrest, divergence)
    };

    Monitors monitors(auto& sim) const {
        const int height = sim.grid().size.y;
        const double nusselt = sim.sum(Inflow{}, {{0, 0}, {1, height}}) / height;
        return {nusselt, sim.norm_max(Warming{}) / nusselt, sim.norm_max(&Output::divergence)};
    }
    bool converged(const Monitors& now) const { return now.unrest < steady; }
};

// The potential is minus the pressure times dt: its gradient is what the velocity lacks.
template <int Axis>
struct Projected {
    HALOGEN_FN double operator()(const auto& n) const {
        const halogen::Coord back{Axis - 1, -Axis};
        const Convection::Cell c = n(0, 0);
        return (Axis == 0 ? c.u : c.v) + (c.potential - n(back).potential) / n.spacing()[Axis];
    }
};

int main(int argc, char** argv) {
    using Cell = Convection::Cell;
    const auto configure = [](Convection& /*model*/, halogen::RunOptions& options) {
        options.spacing = {1.0 / options.size.x};
    };
    const auto events = [](halogen::Simulator<Convection>& sim) {
        const halogen::Poisson poisson({.tolerance = sim.model().tolerance});
        sim.every(1, [poisson](auto& s) {
            poisson.solve(s, &Cell::potential, &Convection::Output::divergence);
            s.assign(&Cell::u, Projected<0>{});
            s.assign(&Cell::v, Projected<1>{});
        });
    };
    return halogen::run<Convection>(
        argc, argv,
        {.size = {64, 64},
         .until = 2,
         .boundary = "gradient:0, u.x=value:0, u.y=value:0, v.x=value:0, v.y=value:0,"
                     "temperature.x-=value:0.5, temperature.x+=value:-0.5",
         .description = "A heated cavity, until its flow is steady."},
        {.configure = configure, .events = events});
}
