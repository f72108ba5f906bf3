#pragma once

// A checkpoint's *partners* are the checkpoints of other simulators that were taken with it. Each
// lies in a folder of its own that nothing else writes to, and is durable before the checkpoint
// that names it. So a crash leaves either all of a set or the set before.

#include <filesystem>
#include <sstream>
#include <vector>

#include <halogen/core/model/run_record.hpp>

namespace halogen::detail {

/// The note that lists the partners' folders, and the subfolder that holds those.
inline constexpr const char* partners_name = "together";

/// For a checkpoint with those notes in `folder`. One that has been moved aside into a subfolder
/// has left them behind.
inline std::vector<std::filesystem::path> partner_folders(std::filesystem::path folder,
                                                          const Notes& notes) {
    std::vector<std::filesystem::path> found;
    const auto note = notes.find(partners_name);
    if (note == notes.end()) return found;
    if (!std::filesystem::exists(folder / partners_name)) folder /= "..";
    std::istringstream names(note->second);
    // A note from a file must not lead anywhere else, as these folders are removed in time.
    for (std::string name; names >> name;)
        if (name.find_first_of("./") == std::string::npos)
            found.push_back(folder / partners_name / name);
    return found;
}

}  // namespace halogen::detail
