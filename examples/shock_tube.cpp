// Sod's shock tube: Euler's equations for an ideal gas in a closed tube of length 1, by finite
// volumes (MUSCL-Hancock with the HLL flux). The fastest wave sets each time step.
//
//   shock_tube --size 2000 --until 0.2

#include <halogen/halogen.hpp>

struct ShockTube {
    struct Cell {
        double density, momentum, energy;
        HALOGEN_FIELDS(Cell, density, momentum, energy)
    };
    struct Output {
        double velocity, pressure;
        HALOGEN_FIELDS(Output, velocity, pressure)
    };
    static constexpr auto stencil = halogen::star<1>(2);

    double gamma = 1.4;
    double courant = 0.8;
    HALOGEN_PARAMETERS(ShockTube, gamma, courant)
    static constexpr std::tuple help{
        halogen::parameter(&ShockTube::gamma, "The ratio of specific heats").above(1),
        halogen::parameter(&ShockTube::courant, "The Courant number").above(0).at_most(1)};

    struct Gas {
        double density, u, p;
    };

    HALOGEN_FN Gas gas_in(const Cell& c) const {
        const double u = c.momentum / c.density;
        return {c.density, u, (gamma - 1) * (c.energy - 0.5 * c.momentum * u)};
    }
    HALOGEN_FN Cell cell_of(const Gas& g) const {
        return {g.density, g.density * g.u, g.p / (gamma - 1) + 0.5 * g.density * g.u * g.u};
    }
    HALOGEN_FN double sound(const Gas& g) const { return std::sqrt(gamma * g.p / g.density); }

    // Van Leer's limiter.
    HALOGEN_FN static double slope(double low, double middle, double high) {
        const double product = (middle - low) * (high - middle);
        return product > 0 ? 2 * product / (high - low) : 0;
    }

    // The gas at the face of cell i that is `side` cells from its centre, half a step later.
    HALOGEN_FN Gas at_face(const auto& n, int i, double side) const {
        const Gas a = gas_in(n(i - 1)), g = gas_in(n(i)), b = gas_in(n(i + 1));
        const Gas d{slope(a.density, g.density, b.density), slope(a.u, g.u, b.u),
                    slope(a.p, g.p, b.p)};
        const double half = 0.5 * n.dt() / n.spacing().x, shift = side - half * g.u;
        return {g.density + shift * d.density - half * g.density * d.u,
                g.u + shift * d.u - half * d.p / g.density,
                g.p + shift * d.p - half * gamma * g.p * d.u};
    }

    // Through the face between cells i and i + 1.
    HALOGEN_FN Cell flux(const auto& n, int i) const {
        const Gas l = at_face(n, i, 0.5), r = at_face(n, i + 1, -0.5);
        const double low = std::min(std::min(l.u - sound(l), r.u - sound(r)), 0.0);
        const double high = std::max(std::max(l.u + sound(l), r.u + sound(r)), 0.0);
        const auto hll = [&](double left, double right, double left_push, double right_push) {
            return (high * (left * (l.u - low) + left_push) -
                    low * (right * (r.u - high) + right_push)) /
                   (high - low);
        };
        const Cell a = cell_of(l), b = cell_of(r);
        return {hll(a.density, b.density, 0, 0), hll(a.momentum, b.momentum, l.p, r.p),
                hll(a.energy, b.energy, l.p * l.u, r.p * r.u)};
    }

    Cell initial(const halogen::Site<1>& site) const {
        return cell_of(site.position.x < site.size.x / 2 ? Gas{1, 0, 1} : Gas{0.125, 0, 0.1});
    }

    HALOGEN_FN double stable_dt(const auto& n) const {
        const Gas gas = gas_in(n(0));
        return courant * n.spacing().x / (std::abs(gas.u) + sound(gas));
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell c = n(0), in = flux(n, -1), out = flux(n, 0);
        const double ratio = n.dt() / n.spacing().x;
        return {c.density + ratio * (in.density - out.density),
                c.momentum + ratio * (in.momentum - out.momentum),
                c.energy + ratio * (in.energy - out.energy)};
    }

    // A wall is a mirror that turns the flow around.
    HALOGEN_FN Cell boundary(const auto& ghost) const {
        const Cell image = ghost.inside(ghost.depth());
        return {image.density, -image.momentum, image.energy};
    }

    HALOGEN_FN Output output(const auto& n) const {
        const Gas gas = gas_in(n(0));
        return {gas.u, gas.p};
    }
};

int main(int argc, char** argv) {
    const auto configure = [](ShockTube& /*model*/, halogen::RunOptions& options) {
        options.spacing = {1.0 / options.size.x};
    };
    return halogen::run<ShockTube>(argc, argv,
                                   {.size = {1000},
                                    .until = 0.2,
                                    .boundary = "model",
                                    .description = "Sod's shock tube. It chooses its own dt."},
                                   {.configure = configure});
}
