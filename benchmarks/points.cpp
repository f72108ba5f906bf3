// What probes cost, and saved states.

#include <filesystem>

#include <halogen/core/text.hpp>
#include <halogen/io/recorders/probes.hpp>
#include <halogen/simulators/loop/event_loop.hpp>

#include "suite.hpp"

namespace bench {
namespace {

using halogen::Box;
using halogen::Interpolation;
using halogen::Point;

struct Survey {
    std::string name;
    Problem problem;
    Coord size;
    Interpolation interpolation;
    Coord counts;  ///< Of probes along each axis. Along one with a single probe, it lies near the
                   ///< low face.
};

std::vector<Point> points_of(const Survey& one) {
    std::vector<Point> points;
    halogen::detail::for_each_cell({{}, one.counts}, [&](Coord at) {
        Point& point = points.emplace_back();
        for (int axis = 0; axis < one.problem.dims; ++axis)
            point[axis] =
                one.problem.spacing * (one.counts[axis] == 1
                                           ? 50.3
                                           : (at[axis] + 0.37) * one.size[axis] / one.counts[axis]);
    });
    return points;
}

/// One run of about a second, until its file is stored, against the same without probes.
void time_probes(const Suite& suite, const Survey& one) {
    const Scratch folder(suite.folder);
    const auto runner = one.problem.halogen(suite.options(one.problem, one.size));
    const Index round = runner->simulation()->info().max_depth;
    const Index steps = round * (1 + static_cast<Index>(1 / seconds_per_step(*runner)) / round);
    const double without = seconds_of([&] { runner->run(steps); });

    // Twice, as a virtual machine is slow to fill memory that it has never used.
    const std::vector<std::byte> bytes(steps * Box{{}, one.counts}.count() * sizeof(float));
    double plain = 0;
    for (int time = 0; time < 2; ++time) {
        plain = seconds_of([&] { write_and_sync(folder.path + "/plain", bytes); });
        std::filesystem::remove(folder.path + "/plain");
    }

    runner->loop()->add(1, std::make_shared<halogen::Probes>(
                               folder.path, points_of(one),
                               halogen::ProbeOptions{.interpolation = one.interpolation}));
    const double first = seconds_of([&] { runner->run(round); });
    const double before = runner->loop()->timing().seconds;
    const double with = seconds_of([&] { runner->run(steps); });
    const double stepping = runner->loop()->timing().seconds - before;
    suite.report(
        {one.name,
         {{"Gcell/s", giga_cells(one.size) * static_cast<double>(steps) / with},
          {"of none", without / with},
          {"until the last step", without / stepping},
          {"for the disk alone", without / plain},
          {"s to start", first}},
         halogen::detail::size_text(one.size, one.problem.dims) + ", " + tuning_of(*runner)});
}

void time_saves(const Suite& suite, const Problem& problem) {
    const Coord size = suite.on_gpu() ? problem.on_gpu : problem.on_cpu;
    const auto runner = problem.halogen(suite.options(problem, size));
    halogen::detail::Simulation& simulation = *runner->simulation();
    const auto saved = simulation.save();
    const auto share = [&](const std::function<void()>& work) {
        const double seconds = median_seconds([&] {
            work();
            simulation.wait();
        });
        // Two levels of floats are read and written.
        return 16e9 * giga_cells(size) / seconds / copy_bandwidth(suite);
    };
    suite.report({"points/save",
                  {{"of the copy's rate to save", share([&] { simulation.save(); })},
                   {"to restore", share([&] { simulation.restore(saved.get()); })}}});
}

}  // namespace

void point_benchmarks(const Suite& suite) {
    const Problem heat = heat_problems()[0], flat = wave_problems()[0], solid = wave_problems()[1];
    for (const Survey& one :
         {Survey{"points/heat2d-one", heat, {4096, 4096, 1}, Interpolation::nearest, {1, 1, 1}},
          Survey{"points/wave2d-line", flat, {2301, 751, 1}, Interpolation::nearest, {2000, 1, 1}},
          Survey{"points/wave2d-sinc", flat, {2301, 751, 1}, Interpolation::sinc, {2000, 1, 1}},
          Survey{
              "points/wave3d-plane", solid, {768, 768, 768}, Interpolation::sinc, {100, 100, 1}}})
        if (suite.wants(one.name)) time_probes(suite, one);
    if (suite.wants("points/save")) time_saves(suite, solid);
}

}  // namespace bench
