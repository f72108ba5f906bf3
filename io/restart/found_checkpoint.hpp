#pragma once

// Finds the checkpoint to continue from. It needs no fields, so the saved size can decide theirs.

#include <functional>
#include <optional>
#include <string>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/io/format/file_header.hpp>

namespace halogen::detail {

struct FoundCheckpoint {
    std::string path;
    FileHeader header;
    std::vector<FoundCheckpoint> partners{};
};

/// Collective; the ranks share the verifying. Nothing if there is no checkpoint at all. `skipped`
/// gets, on rank 0, a sentence for each damaged file that is passed over. It must have been taken
/// together with checkpoints of the models `partners`, and of no others. Throws InputError.
std::optional<FoundCheckpoint> find_checkpoint(
    const Communicator& communicator, const std::string& file_or_folder, const std::string& model,
    const std::function<void(const std::string&)>& skipped,
    const std::vector<std::string>& partners = {});

/// Collective. Adds up the ranks' shares, and throws InputError for the first field that differs.
void require_checksums(const Communicator& ranks, const std::string& path, const FileHeader& header,
                       std::vector<std::uint64_t> shares);

}  // namespace halogen::detail
