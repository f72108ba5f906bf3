#pragma once

// The parts of a page's data, each of which adds its keys to the JSON.

#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <halogen/io/format/stored_file.hpp>

#include "commands.hpp"

namespace halogen::tool {

struct PageData {
    nlohmann::json json = nlohmann::json::object();
    /// Sentences on what the page leaves out, or cannot vouch for.
    std::vector<std::string> thinned;
    /// Those that it shows; for a run without any, just 0.
    std::vector<Index> members{0};
};

/// The files that can be read, with the header of the newest.
struct ViewedRun {
    /// By rising step. They hold the same fields and cells.
    std::vector<std::string> frames;
    std::optional<detail::FileHeader> header;
    /// For each parameter that has changed, the first step at which a file has each value.
    std::map<std::string, std::vector<std::pair<Index, std::string>>> parameters;
};

/// Whether they have the same fields and cells.
bool hold_the_same(const detail::FileHeader& a, const detail::FileHeader& b);

/// The run's settings, parameters and notes.
void add_facts(PageData& page, const ViewedRun& run, const std::string& path);
/// Which of them verify.
void add_checkpoints(PageData& page, const ViewedRun& run, const std::string& path);

/// The fields' values, in at most `bytes`. It chooses the members.
void add_pictures(PageData& page, const ViewedRun& run, const ViewOptions& options, Index bytes);

/// The most that `add_curves` adds.
inline constexpr Index curves_bytes = 2'600'000;
/// The monitors and probes of a folder, for the page's members.
void add_curves(PageData& page, const ViewedRun& run, const std::string& folder);

}  // namespace halogen::tool
