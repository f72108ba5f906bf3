#pragma once

// The kinds of file that a folder holds under plain names. Each is named by a pattern, in which a
// star stands for the step. Those with a row for each step, such as monitors.csv, have none.

#include <string>

#include <fmt/format.h>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

inline constexpr const char* snapshot_kind = "snapshot_*.hdf";
inline constexpr const char* checkpoint_kind = "checkpoint_*.hdf";
inline std::string image_kind(const std::string& field) { return field + "_*.png"; }

inline bool has_rows(const std::string& kind) { return kind.find('*') == std::string::npos; }

inline std::string name_at(std::string kind, Index step) {
    if (!has_rows(kind)) kind.replace(kind.find('*'), 1, fmt::format("{:08}", step));
    return kind;
}

}  // namespace halogen::detail
