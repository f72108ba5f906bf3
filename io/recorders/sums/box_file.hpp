#pragma once

// The file of what has been summed over a box: spectra, or averages.

#include <filesystem>
#include <optional>
#include <vector>

#include <halogen/core/model/run_record.hpp>

namespace halogen::detail {

struct BoxHeader {
    std::string kind, model{}, job{};
    Geometry grid{};
    Box box{};  ///< In each member.
    int members = 0;
    std::vector<double> frequencies{};  ///< If there are any, they are the datasets' first axis.
    double first_time = 0, time = 0;    ///< What the sums cover.

    /// Takes the grid, and the box or else all of it. Throws InputError for one that is not in it.
    void choose_box(const RunRecord& run, const std::optional<Box>& asked);
    /// Those of the box in all members.
    Index cells() const { return box.count() * std::max(members, 1); }
    /// Under which a checkpoint keeps the sums for such a file.
    std::string key(const std::filesystem::path& file) const;
};

struct BoxDataset {
    std::string name;
    FieldInfo field;             ///< For its components and offset.
    std::vector<double> values;  ///< As (frequency, member, z, y, x, component).
};

/// Makes the file's folder. Throws InputError if no file can be made there.
void check_box_path(const std::filesystem::path& path);

/// Who wrote a file of sums, and the time that they reach.
struct BoxStamp {
    std::string job;  ///< Empty if the file does not say.
    double time = 0;
};
/// Nothing for any other file. It takes the HDF5 lock itself.
std::optional<BoxStamp> read_box_stamp(const std::filesystem::path& path);

/// Replaces the file, completely or not at all. It takes the HDF5 lock itself.
void write_box_file(const std::filesystem::path& path, const BoxHeader& header,
                    const std::vector<BoxDataset>& datasets);

}  // namespace halogen::detail
