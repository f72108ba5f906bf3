#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/file_header.hpp>

namespace halogen::detail {

/// For a uniform grid, and for a stretched one.
inline constexpr std::array series_file_names{"snapshot.hdf.series", "snapshot.xdmf"};

/// The list of a run's snapshots that gives ParaView their times. Neither JSON nor XML can be added
/// to in one step, so entries go to a hidden twin, which then swaps names with the file: each is
/// written twice in all.
class SnapshotSeries {
public:
    using Times = std::map<Index, double>;  ///< By step.

    explicit SnapshotSeries(const FolderLock& lock) : lock_(lock) {}

    /// Makes it the list of these snapshots. For none, it touches no file.
    void replace(const std::string& run, const Times& times);
    /// Makes it end with this snapshot.
    void add(const std::string& run, Index step, double time);

private:
    FileHeader header_at(Index step) const;
    void add_entry(Index step, double time);
    void publish();

    const FolderLock& lock_;
    std::string run_;
    Times times_;
    bool is_xdmf_ = false;
    std::string text_;  ///< Without the closing brackets.
    std::unique_ptr<PendingFile> twin_;
    /// How much of the text the twin and the file have.
    std::size_t twin_bytes_ = 0, published_bytes_ = 0;
};

}  // namespace halogen::detail
