#include "suite.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <halogen/simulators/loop/event_loop.hpp>
#include <halogen/storage/storage.hpp>

namespace bench {
namespace {

double slowest(double seconds, MPI_Comm ranks) {
    halogen::detail::check_mpi(MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, ranks),
                               "MPI_Allreduce");
    return seconds;
}

void check(bool ok, const char* call) {
    if (!ok) throw std::system_error(errno, std::generic_category(), call);
}

}  // namespace

halogen::Options Suite::options(const Problem& problem, Coord size) const {
    return {.size = size,
            .spacing = {problem.spacing},
            .dt = problem.dt,
            .boundary = problem.periodic ? "periodic" : fmt::format("fixed:{}", problem.ghosts),
            .backend = backend,
            .threads = threads,
            .communicator = MPI_COMM_SELF};
}

Scratch::Scratch(const std::string& parent) : path(parent + "/halogen-bench-XXXXXX") {
    world.agree([&] {
        if (world.rank() == 0 && mkdtemp(path.data()) == nullptr)
            throw std::system_error(errno, std::generic_category(), "mkdtemp");
    });
    path = world.broadcast(path);
}

Scratch::~Scratch() {
    std::error_code ignored;
    if (world.rank() == 0) std::filesystem::remove_all(path, ignored);
}

void write_and_sync(const std::string& path, std::span<const std::byte> bytes) {
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
    check(file >= 0, "open");
    while (!bytes.empty()) {
        const ssize_t written = write(file, bytes.data(), bytes.size());
        check(written > 0, "write");
        bytes = bytes.subspan(written);
    }
    check(fsync(file) == 0, "fsync");
    check(close(file) == 0, "close");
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

double copy_bandwidth(const Suite& suite) {
    const std::size_t bytes = std::size_t{1} << (suite.on_gpu() ? 32 : 29);
    double best = HUGE_VAL;
    const auto time = [&](const std::function<void()>& copy) {
        for (int run = 0; run < 10; ++run) best = std::min(best, seconds_of(copy));
    };
    if (suite.on_gpu()) {
        halogen::CUDAArray<char> from(bytes, 1), to(bytes);
        time([&] { halogen::deep_copy(to.view(), from.view()); });
    } else {
        halogen::HostBuffer<char> from(bytes, 1), to(bytes);
        const std::size_t share = bytes / suite.threads;
        time([&] {
#pragma omp parallel for num_threads(suite.threads)
            for (int i = 0; i < suite.threads; ++i)
                std::memcpy(to.data() + i * share, from.data() + i * share, share);
        });
    }
    return 2.0 * static_cast<double>(bytes) / best;
}

double giga_cells(Coord size) { return 1e-9 * size.x * size.y * std::max(size.z, 1); }

std::string tuning_of(Runner& runner) {
    const auto info = runner.simulation()->info();
    return fmt::format("depth {}, {}", info.depth, info.variant);
}

}  // namespace bench
