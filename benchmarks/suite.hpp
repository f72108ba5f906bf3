#pragma once

#include <functional>
#include <string>
#include <vector>

#include <halogen/comm/mpi/communicator.hpp>

#include "runner.hpp"

namespace bench {

struct Figure {
    std::string name;
    double value;
};

struct Result {
    std::string name;
    std::vector<Figure> figures;
    std::string note{};
};

/// What the benchmarks are asked for, and where their results go.
struct Suite {
    halogen::Backend backend;
    int threads;
    std::string folder;  ///< For the files that the output benchmarks write and remove.
    std::function<bool(const std::string& name)> wants;
    std::function<void(const Result&)> report;

    bool on_gpu() const { return backend == halogen::Backend::cuda; }
    /// For one rank.
    halogen::Options options(const Problem& problem, Coord size) const;
};

/// Collective. A new folder that all ranks share, removed with all in it at the end of the scope.
struct Scratch {
    explicit Scratch(const std::string& parent);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    halogen::detail::Communicator world{MPI_COMM_WORLD};
    std::string path;
};

/// A new file, by the plainest means.
void write_and_sync(const std::string& path, std::span<const std::byte> bytes);
double seconds_of(const std::function<void()>& work);
/// Collective. Of `runs` runs, each as long as it took the slowest rank.
double median_seconds(const std::function<void()>& work, int runs = 5,
                      MPI_Comm ranks = MPI_COMM_SELF);

struct Pace {
    double step;    ///< Seconds: the median, once the runner has tuned itself.
    double tuning;  ///< How much longer than that the steps took while it did.
};
/// Collective, as is the next.
Pace pace_of(Runner& runner, MPI_Comm ranks = MPI_COMM_SELF);
inline double seconds_per_step(Runner& runner, MPI_Comm ranks = MPI_COMM_SELF) {
    return pace_of(runner, ranks).step;
}
/// The best rate of a large copy, in bytes read and written a second.
double copy_bandwidth(const Suite& suite);
double giga_cells(Coord size);
/// The depth and variant that were chosen.
std::string tuning_of(Runner& runner);

void stepping_benchmarks(const Suite& suite);
void point_benchmarks(const Suite& suite);
void solve_benchmarks(const Suite& suite);
void output_benchmarks(const Suite& suite);
void rank_benchmarks(const Suite& suite);

}  // namespace bench
