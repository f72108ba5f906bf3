// Flow in a box whose lid slides: D2Q9 lattice Boltzmann with BGK collisions, in cells and steps.
// Every cell is fluid, and the walls lie half a cell outside. The run stops once it is steady.
//
//   cavity --reynolds 1000 --size 256x256

#include <halogen/halogen.hpp>

struct Cavity {
    using Lattice = halogen::lattice::D2Q9;
    struct Cell {
        double f[Lattice::size];  // What leaves the cell in each direction.
        HALOGEN_FIELDS(Cell, f)
    };
    struct Output {
        double velocity[2];  // In units of the lid's speed.
        double density;
        HALOGEN_FIELDS(Output, velocity, density)
    };
    static constexpr auto stencil = Lattice::stencil;
    static constexpr std::tuple reads{Lattice::reads(&Cell::f), halogen::read(&Cell::f, {{0, 0}})};
    static constexpr double lid = 0.1;

    double reynolds = 100;
    double tolerance = 1e-4;
    HALOGEN_PARAMETERS(Cavity, reynolds, tolerance)
    static constexpr std::tuple help{
        halogen::parameter(&Cavity::reynolds, "The Reynolds number").above(0),
        halogen::parameter(&Cavity::tolerance, "The change below which the flow is steady")};

    double relaxation = 0;

    void prepare(const halogen::GridInfo& grid) {
        relaxation = 1 / (3 * lid * grid.size.x / reynolds + 0.5);
    }

    struct Flow {
        double density, ux, uy;
    };

    HALOGEN_FN static Flow flow_of(const Cell& cell) {
        const auto& f = cell.f;
        const double left = f[0] + f[3] + f[6], right = f[2] + f[5] + f[8];
        const double down = f[0] + f[1] + f[2], up = f[6] + f[7] + f[8];
        const double density = left + right + (f[1] + f[4] + f[7]), volume = 1 / density;
        return {density, (right - left) * volume, (up - down) * volume};
    }

    // What left for a wall comes back, and gains momentum if that wall is the lid.
    HALOGEN_FN static Cell arriving(const auto& n) {
        const double wall_speed = n.inside(0, 1) ? 0 : lid;
        Cell in;
        HALOGEN_UNROLL
        for (int i = 0; i < Lattice::size; ++i) {
            const halogen::Coord c = Lattice::direction(i);
            double bounced = n(0, 0).f[Lattice::opposite(i)];
            if (c.y < 0 && c.x != 0) bounced += 6 * Lattice::weight(i) * c.x * wall_speed;
            const double streamed = n(-c.x, -c.y).f[i];
            in.f[i] = n.inside(-c.x, -c.y) ? streamed : bounced;
        }
        return in;
    }

    Cell initial(const halogen::Site<2>& /*site*/) const {
        Cell at_rest;
        for (int i = 0; i < Lattice::size; ++i) at_rest.f[i] = Lattice::weight(i);
        return at_rest;
    }

    HALOGEN_FN Cell update(const auto& n) const {
        Cell cell = arriving(n);
        const auto [density, ux, uy] = flow_of(cell);
        const double isotropic = 1 - 1.5 * (ux * ux + uy * uy);
        HALOGEN_UNROLL
        for (int i = 0; i < Lattice::size; ++i) {
            const halogen::Coord c = Lattice::direction(i);
            const double along = 3 * (c.x * ux + c.y * uy);
            const double balanced =
                Lattice::weight(i) * density * (isotropic + along * (1 + 0.5 * along));
            cell.f[i] += relaxation * (balanced - cell.f[i]);
        }
        return cell;
    }

    HALOGEN_FN Output output(const auto& n) const {
        const Flow flow = flow_of(n(0, 0));
        return {{flow.ux / lid, flow.uy / lid}, flow.density};
    }

    // The change of velocity, in lid speeds, over the time that the lid takes to cross the box.
    struct Change {
        HALOGEN_FN double operator()(const auto& n) const {
            const Flow now = flow_of(n(0, 0)), next = flow_of(arriving(n));
            return (std::abs(next.ux - now.ux) + std::abs(next.uy - now.uy)) * n.size().x /
                   (lid * lid);
        }
    };
    struct Monitors {
        double change;
        HALOGEN_FIELDS(Monitors, change)
    };
    Monitors monitors(auto& sim) const { return Monitors{sim.max(Change{})}; }
    bool converged(const Monitors& now) const { return now.change < tolerance; }
};

int main(int argc, char** argv) {
    return halogen::run<Cavity>(argc, argv,
                                {.size = {128, 128},
                                 .steps = 10'000'000,
                                 .monitor_every = 1000,
                                 .description = "The lid-driven cavity, by lattice Boltzmann."});
}
