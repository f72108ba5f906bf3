// Poisson's solves, and steps that choose their own dt.

#include <halogen/core/text.hpp>

#include "../examples/tsunami.hpp"
#include "groundwater.hpp"
#include "suite.hpp"

namespace bench {
namespace {

using Cell = Groundwater::Cell;
constexpr auto conductivity = &Groundwater::Medium::b;

/// A sum of waves, up to about four across the grid, in directions that follow no pattern.
struct Hills {
    HALOGEN_FN double operator()(const auto& n) const {
        double sum = 0;
        for (int k = 1; k <= 24; ++k) {
            double phase = k * k;
            for (int axis = 0; axis < 3; ++axis)
                phase += 25 * halogen::math::sin(k * k * (axis + 1.7)) * n.position()[axis] /
                         n.size()[axis];
            sum += halogen::math::sin(phase);
        }
        return sum;
    }
};

struct Exponential {
    double rate;
    HALOGEN_FN double operator()(const auto& n) const {
        return halogen::math::exp(rate * n.medium().b);
    }
};

halogen::Options alone(const Suite& suite, Coord size, halogen::Point spacing) {
    return {.size = size,
            .spacing = spacing,
            .backend = suite.backend,
            .threads = suite.threads,
            .communicator = MPI_COMM_SELF};
}

void time_solves(const Suite& suite, Coord size, bool is_rough) {
    const std::string name =
        (is_rough ? "solves/rough/" : "solves/") + halogen::detail::size_text(size, 3);
    if (!suite.wants(name)) return;
    halogen::Simulator sim(
        Groundwater{}, alone(suite, size, is_rough ? halogen::Point{2, 2, 1} : halogen::Point{1}));
    sim.assign(&Cell::f, Groundwater::Noise{1});
    if (is_rough) {
        sim.assign(conductivity, Hills{});
        sim.assign(conductivity,
                   Exponential{std::log(1e4) / (sim.max(conductivity) - sim.min(conductivity))});
    }
    const halogen::Poisson poisson({.tolerance = 1e-10});
    halogen::PoissonResult result{};
    std::vector<double> seconds(4);
    for (double& each : seconds) {
        sim.assign(&Cell::u, Groundwater::Noise{0});
        static_cast<halogen::detail::Simulation&>(sim).wait();
        each = seconds_of([&] {
            result = is_rough ? poisson.solve(sim, &Cell::u, &Cell::f, 0, conductivity)
                              : poisson.solve(sim, &Cell::u, &Cell::f);
        });
    }
    std::ranges::sort(std::span(seconds).subspan(1));
    suite.report({name,
                  {{"iterations", 1. * result.iterations},
                   {"ms", 1e3 * seconds[2]},
                   {"ms with the set-up", 1e3 * seconds[0]}}});
}

template <class Model>
double seconds_a_step(const Suite& suite, int side) {
    halogen::Options options = alone(suite, {side, side}, {1e5 / side});
    options.dt = 700. / side;  // About what stable_dt gives.
    halogen::Simulator sim(Model{}, options);
    const Index steps = side > 1000 ? (suite.on_gpu() ? 100 : 2) : 1000;
    sim.run_to(steps);
    return median_seconds([&] { sim.run_to(sim.step() + steps); }) / static_cast<double>(steps);
}

}  // namespace

void solve_benchmarks(const Suite& suite) {
    for (const int side : {64, 128, 256, 512}) time_solves(suite, {side, side, side}, false);
    time_solves(suite, {101, 203, 97}, false);
    time_solves(suite, {256, 256, 256}, true);
    for (const int side : {4096, 100}) {
        const std::string name = "tsunami/" + std::to_string(side);
        if (!suite.wants(name)) continue;
        const double chosen = seconds_a_step<Tsunami>(suite, side);
        suite.report(
            {name,
             {{"µs a step", 1e6 * chosen},
              {"of the speed at a fixed dt", seconds_a_step<ShallowWater>(suite, side) / chosen}}});
    }
}

}  // namespace bench
