#pragma once

#include <halogen/app/report/resources_used.hpp>

namespace halogen::detail {

/// Seconds, over the ranks.
struct Spread {
    double min = 0, mean = 0, max = 0;

    /// Collective.
    static Spread of(const Communicator& ranks, double seconds) {
        return {ranks.reduce(seconds, MPI_MIN), ranks.reduce(seconds, MPI_SUM) / ranks.size(),
                ranks.reduce(seconds, MPI_MAX)};
    }
};

/// How one job went.
struct Report {
    std::string model{}, ended{};
    std::string analysis{};  ///< As in ModelType.
    Geometry geometry{};
    int members = 0;
    ResourcesUsed used{};
    RunInfo run{};  ///< Rank 0's.
    Index first_step = 0, last_step = 0;
    double time = 0;
    double seconds = 0;  ///< In the stepping loop, on the slowest rank.
    double total_seconds = 0;
    Spread compute{}, halo{}, output{};
    std::vector<Parameter> parameters{}, monitors{};

    Index steps() const { return last_step - first_step; }
    /// Cell updates a second.
    double rate() const {
        const auto cells = static_cast<double>(geometry.box().count() * std::max(members, 1));
        return seconds > 0 ? static_cast<double>(steps()) * cells / seconds : 0;
    }
};

/// Throws InputError unless a report could be written there. It makes no file.
void check_report_path(const std::string& path);
/// Throws Error.
void write_report(const std::string& path, const Report& report);

}  // namespace halogen::detail
