#pragma once

// The kinds of file that a folder holds under plain names. Each is named by a pattern, in which a
// star stands for the step. A new kind joins here, and in `survey`.

#include <filesystem>
#include <string>

#include <halogen/io/format/file_header.hpp>

namespace halogen::detail {

inline constexpr const char* snapshot_kind = "snapshot_*.hdf";
inline constexpr const char* checkpoint_kind = "checkpoint_*.hdf";
inline std::string image_kind(const std::string& field) { return field + "_*.png"; }
// Those with a row for each step, probes.hdf and monitors.csv, go by their names.

std::string name_at(const std::string& kind, Index step);
inline bool has_rows(const std::string& kind) { return kind.find('*') == std::string::npos; }

/// The name of a checkpoint whose history has been abandoned.
inline std::string superseded_name(const std::string& name) { return "superseded_" + name; }

/// Whether `file` holds all that `other` does, apart from who wrote it and when. `name` is the
/// plain name of both. A checkpoint must also verify.
bool repeats(const std::filesystem::path& file, const std::filesystem::path& other,
             const std::string& name);

class FolderLock;

/// The step of the last row of a file with rows; -1 if it has none, or cannot be read.
Index last_row(const std::filesystem::path& file);
/// Gives the folder a file of the same name as `from`, with its rows up to `step`.
void copy_rows(const std::filesystem::path& from, Index step, const FolderLock& lock);

}  // namespace halogen::detail
