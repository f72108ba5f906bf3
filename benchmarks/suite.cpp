#include "suite.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include <halogen/simulators/loop/event_loop.hpp>

namespace bench {
namespace {

double slowest(double seconds, MPI_Comm ranks) {
    halogen::detail::check_mpi(MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, ranks),
                               "MPI_Allreduce");
    return seconds;
}

}  // namespace

halogen::Options Suite::options(const Problem& problem, Coord size) const {
    return {.size = size,
            .dt = problem.dt,
            .boundary = problem.periodic ? "periodic" : fmt::format("fixed:{}", problem.ghosts),
            .backend = backend,
            .threads = threads,
            .communicator = MPI_COMM_SELF};
}

double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median_seconds(const std::function<void()>& work, int runs, MPI_Comm ranks) {
    std::vector<double> seconds(runs);
    for (double& each : seconds) each = slowest(seconds_of(work), ranks);
    std::ranges::sort(seconds);
    return seconds[runs / 2];
}

Pace pace_of(Runner& runner, MPI_Comm ranks) {
    constexpr double warm_up_seconds = 0.3, run_seconds = 0.06;
    halogen::detail::Simulation* simulation = runner.simulation();
    const Index round = simulation != nullptr ? simulation->info().max_depth : 2;
    runner.run(0);
    double last = 0, spent = 0;
    const auto run_round = [&] {
        last = slowest(seconds_of([&] { runner.run(round); }), ranks);
        spent += last;
    };
    double tuning_steps = 0;
    for (; simulation != nullptr && simulation->info().tuning;
         tuning_steps += static_cast<double>(round))
        run_round();
    const double tuning_seconds = spent;
    while (spent < warm_up_seconds) run_round();

    const Index steps = round * (1 + static_cast<Index>(run_seconds / last));
    const double step =
        median_seconds([&] { runner.run(steps); }, 5, ranks) / static_cast<double>(steps);
    return {step, tuning_seconds - tuning_steps * step};
}

double giga_cells(Coord size) { return 1e-9 * size.x * size.y * std::max(size.z, 1); }

std::string tuning_of(Runner& runner) {
    const auto info = runner.simulation()->info();
    return fmt::format("depth {}, {}", info.depth, info.variant);
}

}  // namespace bench
