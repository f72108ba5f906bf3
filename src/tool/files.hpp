#pragma once

// What the subcommands share in reading snapshots and checkpoints.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <halogen/io/format/stored_file.hpp>

namespace halogen::tool {

bool is_folder(const std::string& path);

/// As list_files, but throws InputError if they are of more than one run.
std::vector<detail::ListedFile> files_of_one_run(const std::string& folder, detail::FileKind kind);

/// The file itself; or a folder's snapshots, or else its checkpoints, by rising step. Never empty.
std::vector<std::string> series_of(const std::string& path);

/// The last of that series, or one member of it. Throws InputError unless a member is named just
/// if the file has any.
detail::StoredFile open_latest(const std::string& path, std::optional<int> member);

/// The same for one file. It also takes averages, and spectra at one of their frequencies.
detail::StoredFile open_results(const std::string& path, std::optional<int> member,
                                std::optional<double> frequency);
/// "step 100", or for sums "time 5 to 10" and any frequency.
std::string moment_of(const detail::StoredFile& file);

/// Which of the run's cells a snapshot with a box or a stride holds.
std::string stored_cells_text(const detail::FileHeader& header);

/// A field's name, or "previous/NAME" for a previous level.
std::string label_of(const detail::StoredField& field);

/// The indices of the fields with those labels; of all, if none is given.
std::vector<int> choose_fields(const detail::StoredFile& file,
                               const std::vector<std::string>& labels);

/// The cell of its member's grid that a stored cell is.
Coord run_cell(const detail::FileHeader& header, Coord stored);

/// The stored cells on an axis among the run's cells `low` up to, and not including, `high`, as
/// {first, end}. Throws InputError if there is none, or if they reach outside the grid.
std::pair<int, int> stored_range(const detail::StoredFile& file, int axis, Index low, Index high);

/// The cells to read at once, to stay within a few megabytes.
Index slab_cells(Index cell_bytes);

/// The type as which to look at a field's bytes: a damaged file may hold any byte for a bool.
detail::ScalarType number_type(const detail::FieldInfo& field);

/// Reads a whole field once, slab by slab.
class FieldStream {
public:
    FieldStream(const detail::StoredFile& file, int field) : file_(file), field_(field) {}

    const detail::StoredField& info() const { return file_.header().fields[field_]; }
    /// Valid until the next call.
    const std::vector<std::byte>& read(const Box& slab);
    /// Once all has been read: warns if the values are not those that were written.
    void finish() const;

private:
    const detail::StoredFile& file_;
    int field_;
    std::vector<std::byte> bytes_;
    std::uint64_t checksum_ = 0;
};

/// The extension in lower case, with its dot.
std::string extension_of(const std::string& path);

}  // namespace halogen::tool
