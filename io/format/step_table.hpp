#pragma once

// A CSV file, such as monitors.csv, with a header and then a row for each of some rising steps.

#include <filesystem>
#include <optional>
#include <string>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

inline constexpr const char* monitors_file_name = "monitors.csv";
/// How its header starts.
inline constexpr const char* step_columns = "step,time";

/// The start of such a file.
struct TableStart {
    std::string header;
    Index bytes = 0;
    Index first_step = -1, last_step = -1;  ///< -1 if it has no rows.
};

/// The header and the whole rows up to the step `last`; a line that a crash has cut short ends the
/// file. Nothing if there is no header.
std::optional<TableStart> table_up_to(const std::filesystem::path& path, Index last);

}  // namespace halogen::detail
