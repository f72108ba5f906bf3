#pragma once

// Decides which files must leave the plain names before a job writes. Nothing here changes a file.

#include <halogen/io/history/survey.hpp>

namespace halogen::detail {

struct Takeover {
    std::vector<PlainFile> moved, kept;
    std::vector<PlainFile> cut;  ///< Those that lose their rows past `last_step`.
    Index last_step = -1;        ///< Of what is kept of the job's own run.
    Owners owners;               ///< Afterwards.
};

/// The step of the job's checkpoint, if that is part of the history under the plain names; or -1.
Index last_shared_step(const FolderLock& lock, const Owners& owners, const JobIdentity& job);

/// For a job that is about to write its first file of that kind. Throws InputError if it would move
/// one of the job's inputs, or the output that another run's checkpoint goes with.
Takeover plan_takeover(const FolderLock& lock, const JobIdentity& job, const std::string& kind);

/// For a job whose simulator has gone back to that step, from files that it has written.
Takeover plan_going_back(const FolderLock& lock, const JobIdentity& job, Index step);

/// Throws InputError, since the user may have forgotten to restart. In a notebook, where cells are
/// run again to start afresh, it lets the file move aside with the rest of its run.
void protect_foreign_checkpoint(const std::filesystem::path& file);
/// Throws InputError if the job has read the file.
void refuse_to_move_input(const JobIdentity& job, const std::filesystem::path& file);

}  // namespace halogen::detail
