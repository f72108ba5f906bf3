#pragma once

// The records of any file of probes or of tracers' tracks, whatever its points and fields.

#include <filesystem>
#include <optional>

#include <halogen/io/format/hdf5/types.hpp>

namespace halogen::detail {

inline constexpr const char* probes_file_name = "probes.hdf";
inline constexpr const char* tracks_file_name = "tracks.hdf";

inline bool is_series_of_points(const std::string& name) {
    return name == probes_file_name || name == tracks_file_name;
}

// Of a dataset that has a row for each record. Hold the HDF5 lock.
void read_rows(hid_t dataset, hid_t type, Index first, Index count, void* out);
/// Makes them the last rows.
void write_rows(hid_t dataset, hid_t type, Index first, Index count, const void* in);

/// The records that come first.
struct ProbeRows {
    Index count = 0;
    Index last_step = -1;
};
/// Those up to `step`, in an open file. Hold the HDF5 lock.
ProbeRows probe_rows_up_to(hid_t file, Index step);

// The rest take the lock themselves.
struct ProbeSummary {
    std::string run;
    Index first_step = -1, last_step = -1;  ///< -1 if it has no records.
};
/// Nothing if it is not a file of that kind that can be read.
std::optional<ProbeSummary> summarise_probes(const std::filesystem::path& path,
                                             const std::string& kind = "probes");

/// Drops the records past `step`, in place.
void cut_probes(const std::filesystem::path& path, Index step);

}  // namespace halogen::detail
