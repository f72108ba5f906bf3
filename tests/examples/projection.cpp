#include "projection.hpp"

#include <halogen/core/numerics/math.hpp>
#include <halogen/simulators/simulator.hpp>

namespace projection {

constexpr int nx = 36, ny = 26;

HALOGEN_FN double wave(int x, int y, int kx, int ky) {
    return halogen::math::sin(2 * halogen::math::pi * (1.0 * kx * x / nx + 1.0 * ky * y / ny));
}

/// Velocities on the cells' low faces. A step subtracts the gradient of the pressure.
struct Flow {
    struct Cell {
        double u, v;
        HALOGEN_FIELDS(Cell, u, v)
    };
    struct Medium {
        double pressure;
        HALOGEN_FIELDS(Medium, pressure)
    };
    struct Output {
        double divergence, error;
        HALOGEN_FIELDS(Output, divergence, error)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr int max_fused_steps = 0;

    /// The curl of a stream function, which on this grid has no divergence.
    HALOGEN_FN static Cell swirl(int x, int y) {
        const double here = wave(x, y, 1, 2);
        return {wave(x, y + 1, 1, 2) - here, here - wave(x + 1, y, 1, 2)};
    }

    Cell initial(const halogen::Site<2>& site) const {
        const auto potential = [](int x, int y) { return wave(x, y, 1, 0) + wave(x, y, 3, -2); };
        const auto [x, y, z] = site.position;
        return {swirl(x, y).u + potential(x, y) - potential(x - 1, y),
                swirl(x, y).v + potential(x, y) - potential(x, y - 1)};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const double p = n.medium().pressure;
        return {n(0, 0).u - (p - n.medium(-1, 0).pressure),
                n(0, 0).v - (p - n.medium(0, -1).pressure)};
    }

    HALOGEN_FN Output output(const auto& n) const {
        const Cell c = n(0, 0), exact = swirl(n.position().x, n.position().y);
        return {n(1, 0).u - c.u + n(0, 1).v - c.v,
                std::abs(c.u - exact.u) + std::abs(c.v - exact.v)};
    }
};

/// Red-black over-relaxation of laplacian(p) = source.
struct Poisson {
    struct Cell {
        double p;
        HALOGEN_FIELDS(Cell, p)
    };
    struct Medium {
        double source;
        HALOGEN_FIELDS(Medium, source)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr int stages = 2;
    static constexpr int max_fused_steps = 1;

    struct Residual {
        HALOGEN_FN double operator()(const auto& n) const {
            return n(-1, 0).p + n(1, 0).p + n(0, -1).p + n(0, 1).p - 4 * n(0, 0).p -
                   n.medium().source;
        }
    };

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        const double rate = ((n.position().x + n.position().y) & 1) == stage ? 1.75 / 4 : 0;
        return Cell{n(0, 0).p + rate * Residual{}(n)};
    }
};

}  // namespace projection

Projection project(MPI_Comm communicator, halogen::Index most_sweeps) {
    using namespace projection;
    const halogen::Options options{
        .size = {nx, ny}, .boundary = "periodic", .communicator = communicator};
    halogen::Simulator flow(Flow{}, options);
    halogen::Simulator solver(Poisson{}, options);

    Projection result{};
    result.divergence_before = flow.norm_max(&Flow::Output::divergence);
    solver.copy(&Poisson::Medium::source, flow, &Flow::Output::divergence);
    result.converged =
        solver.run_until([](auto& s) { return s.norm_max(Poisson::Residual{}) < 1e-12; },
                         sweeps_between_checks, most_sweeps);
    result.sweeps = solver.step();
    flow.copy(&Flow::Medium::pressure, solver, &Poisson::Cell::p);
    flow.run_to(1);

    result.divergence_after = flow.norm_max(&Flow::Output::divergence);
    result.velocity_error = flow.max(&Flow::Output::error);
    result.u = flow.read(&Flow::Cell::u, flow.grid().box());
    return result;
}
