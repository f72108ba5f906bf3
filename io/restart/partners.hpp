#pragma once

// A checkpoint's *partners* are the checkpoints of other simulators that were taken with it. Each
// lies in a folder of its own that nothing else writes to, and is durable before the checkpoint
// that names it. So a crash leaves either all of a set or the set before.

#include <filesystem>
#include <vector>

#include <halogen/core/model/run_record.hpp>

namespace halogen::detail {

/// The note that lists the partners' folders, and the subfolder that holds those.
inline constexpr const char* partners_name = "together";

/// For a checkpoint with those notes in `folder`. One that has been moved aside into a subfolder
/// has left them behind.
std::vector<std::filesystem::path> partner_folders(std::filesystem::path folder,
                                                   const Notes& notes);

/// Removes the partners from before that step which no checkpoint in the folder or its subfolders
/// names, unless one of those cannot be read.
void remove_unnamed_partners(const std::filesystem::path& folder, Index step);

}  // namespace halogen::detail
