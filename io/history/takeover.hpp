#pragma once

#include <set>
#include <string>
#include <vector>

#include <halogen/io/history/survey.hpp>

namespace halogen::detail {

/// What must change in a folder before an author writes a kind of file there.
struct Takeover {
    std::vector<PlainFile> superseded;  ///< Checkpoints.
    std::vector<PlainFile> moved;
    std::vector<PlainFile> cut;   ///< Files that lose their rows past `last_step`.
    std::vector<PlainFile> kept;  ///< The rest.
    Index last_step = -1;         ///< Of what is kept of the author's own run.
    /// The author starts here, from a checkpoint of a branch that the folder had left.
    bool revives = false;
    Owners owners;  ///< Afterwards.
};

/// Changes nothing. `in_use` are the kinds that other simulators of this process are writing.
/// Throws InputError if the files to be replaced belong to another run's checkpoint.
Takeover plan_takeover(const FolderLock& lock, const Author& author, const std::string& kind,
                       const std::set<std::string>& in_use);

/// The InputError for a run that may not write beside that file.
[[noreturn]] void refuse_foreign_checkpoint(const std::filesystem::path& path);

}  // namespace halogen::detail
