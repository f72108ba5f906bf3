#pragma once

// What the plots of monitors and of probes share.

#include <filesystem>

#include "parts.hpp"
#include "thinning.hpp"

namespace halogen::tool {

/// For each of the two files. They take under 11 bytes each, and so leave room for the names.
inline constexpr Index most_numbers = 100'000;
static_assert(most_numbers * 2 * 11 < curves_bytes);

struct Curve {
    std::string chart, label;
    std::vector<double> values;  ///< As (member, record).
};

Extent records_of(Index count);
/// The thinned records end with the last.
Index first_record(const Extent& records);

void add_group(PageData& page, const std::string& name, const Extent& records,
               const std::vector<double>& times, const std::vector<Curve>& curves);
/// Checks the page's members against those of a file, which has none if `count` is 0.
void note_members(PageData& page, Index count);

// Each throws Error if its file cannot be shown.
void add_monitors(PageData& page, const ViewedRun& run, const std::filesystem::path& path);
void add_probes(PageData& page, const ViewedRun& run, const std::filesystem::path& path);

}  // namespace halogen::tool
