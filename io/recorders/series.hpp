#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

inline constexpr const char* series_file_name = "snapshot.hdf.series";

/// The list of a run's snapshots that gives ParaView their times.
class SnapshotSeries {
public:
    /// Rewrites the list so that it ends with this snapshot.
    void add(const std::filesystem::path& folder, const std::string& run, Index step, double time);

private:
    void find_earlier(const std::filesystem::path& folder, const std::string& run, Index step);

    std::map<Index, double> times_;
};

}  // namespace halogen::detail
