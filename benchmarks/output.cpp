// Writing against the disk's own rate, and what snapshots cost the stepping.

#include <filesystem>

#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/recorders/snapshots.hpp>
#include <halogen/simulators/loop/event_loop.hpp>

#include "suite.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
using halogen::detail::Communicator;

/// Snapshots that keep the disk busy two thirds of the time. The runs without them come before and
/// after, since a GPU slows as it warms. `snapshots` has written before, so no set-up is timed.
void overlap(const Suite& suite, Runner& runner, halogen::Snapshots& snapshots, double gigabytes,
             double write_seconds) {
    halogen::detail::Simulation& simulation = *runner.simulation();
    const Index round = simulation.info().max_depth;
    const Index every =
        round * (1 + static_cast<Index>(1.5 * write_seconds / seconds_per_step(runner)) / round);
    double without = seconds_of([&] { runner.run(2 * every); });
    double held = 0;
    const double with = seconds_of([&] {
        for (int count = 0; count < 4; ++count) {
            held += seconds_of([&] {
                simulation.fields().check_finite();
                snapshots.record(simulation);
            });
            runner.run(every);
        }
    });
    snapshots.finish(simulation);
    without += seconds_of([&] { runner.run(2 * every); });
    suite.report({"output/overlap",
                  {{"% slower with snapshots", 100 * (with / without - 1)},
                   {"ms that each holds up the steps", 1e3 * held / 4},
                   {"GB/s of snapshots", 4 * gigabytes / with}}});
}

/// Collective. A snapshot beside one rank's plain write and, on one rank, its cost to the stepping.
void writing(const Suite& suite, const std::string& name, Runner& runner) {
    const Scratch scratch(suite.folder);
    halogen::detail::Simulation& simulation = *runner.simulation();
    const std::vector<std::byte> bytes = simulation.fields().gather(0, simulation.geometry().box());
    // Kept files would use up the recently freed memory, and later writes would get slower pages.
    const auto timed = [&](const std::string& file, const std::function<void()>& write) {
        const double seconds = median_seconds(write, 1, scratch.world.handle());
        scratch.world.agree([&] {
            if (scratch.world.rank() == 0) fs::remove(fs::path(scratch.path) / file);
        });
        return seconds;
    };

    // In turns, since a disk's speed drifts.
    constexpr int runs = 5;
    std::vector<double> plain, ours;
    halogen::Snapshots snapshots(scratch.path);
    for (int run = 0; run < runs; ++run) {
        runner.run(1);
        plain.push_back(timed("plain", [&] {
            if (scratch.world.rank() == 0) write_and_sync(fs::path(scratch.path) / "plain", bytes);
        }));
        ours.push_back(
            timed(file_name(halogen::detail::FileKind::snapshot, simulation.step()), [&] {
                snapshots.record(simulation);
                snapshots.finish(simulation);
            }));
    }
    std::ranges::sort(plain);
    std::ranges::sort(ours);
    const double gigabytes = 1e-9 * static_cast<double>(bytes.size()), written = ours[runs / 2];
    suite.report({name,
                  {{"GB/s", gigabytes / written},
                   {"GB/s for write and fsync", gigabytes / plain[runs / 2]},
                   {"x plain", plain[runs / 2] / written}}});
    if (scratch.world.size() == 1) overlap(suite, runner, snapshots, gigabytes, written);
}

}  // namespace

void output_benchmarks(const Suite& suite) {
    if (!suite.wants("output")) return;
    const Problem problem = heat_problems().front();
    halogen::Options options = suite.options(problem, {8192, 8192});
    const int ranks = Communicator(MPI_COMM_WORLD).size();
    if (ranks == 1) return writing(suite, "output/write", *problem.halogen(options));
    options.communicator = MPI_COMM_WORLD;
    options.threads = 1;
    options.ranks = {1, ranks, 1};
    writing(suite, "output/write/ranks-along-y", *problem.halogen(options));
    options.ranks = {ranks, 1, 1};
    writing(suite, "output/write/ranks-along-x", *problem.halogen(options));
}

}  // namespace bench
