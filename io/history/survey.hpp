#pragma once

// Finds Halogen's files in a folder, and the run of each. An image or a table cannot say whose it
// is, so FOLDER/.halogen.owners lists the run and job that last wrote each kind.

#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/history/job_identity.hpp>
#include <halogen/io/history/kinds.hpp>

namespace halogen::detail {

struct Owner {
    std::string run, job;
};
using Owners = std::map<std::string, Owner>;  ///< By kind.

/// None if there is no list.
Owners read_owners(const FolderLock& lock);
void write_owners(const FolderLock& lock, const Owners& owners);
bool owns(const Owners& owners, const JobIdentity& job, const std::string& kind);

struct PlainFile {
    std::string kind;
    std::string run;  ///< Empty if it is not known.
    Index first_step = -1, last_step = -1;
    double time = 0;  ///< Of a snapshot or checkpoint.

    std::string name() const { return name_at(kind, last_step); }
};

/// In the order in which they can be moved away: checkpoints first, and the latest step first. An
/// image or table that the list does not have is the user's. It is left out unless it is of the
/// kind `wanted`, and so would be overwritten.
std::vector<PlainFile> survey(const FolderLock& lock, Owners owners, const JobIdentity& job,
                              const std::string& wanted);

}  // namespace halogen::detail
