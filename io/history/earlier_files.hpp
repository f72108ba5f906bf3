#pragma once

// What no longer belongs under its name goes to a subfolder beside it: earlier_1, earlier_2 and so
// on. Each job fills a new one. A file gets there by one rename or link, so a kill loses nothing.

#include <filesystem>
#include <string>

namespace halogen::detail {

// Each returns the subfolder, which the caller syncs.
std::filesystem::path move_aside(const std::filesystem::path& file, const std::string& job);
/// For a file that will be replaced, and not changed in place.
std::filesystem::path copy_aside(const std::filesystem::path& file, const std::string& job);

}  // namespace halogen::detail
