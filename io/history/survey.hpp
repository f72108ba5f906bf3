#pragma once

// What a folder holds under plain names. Nothing here changes it.

#include <filesystem>
#include <string>
#include <vector>

#include <halogen/io/history/author.hpp>
#include <halogen/io/history/owners.hpp>

namespace halogen::detail {

struct PlainFile {
    std::string kind;
    std::string run;  ///< Empty if it is not known.
    Index first_step = -1, last_step = -1;
    // Of a snapshot or checkpoint.
    double time = 0;
    Index parts_at = no_end;  ///< As Author::parts_from.

    std::string name() const;
};

/// Halogen's files, by kind and rising step, without the kinds that `author` owns already. A file
/// that only has a name like Halogen's is the user's, and is left out, unless it is an image or a
/// file with rows of the kind `wanted`, and so would be overwritten.
std::vector<PlainFile> survey(const std::filesystem::path& folder, const Author& author,
                              const Owners& owners, const std::string& wanted);

/// The last step up to which the history that the folder holds of the author's run is the author's
/// past: the step of its restart, unless that was from a checkpoint of another branch.
Index last_shared_step(const std::filesystem::path& folder, const Author& author);

}  // namespace halogen::detail
