#pragma once

// `restart` in two halves, for a caller that needs the saved size before it makes its simulator.

#include <functional>
#include <optional>
#include <string>

#include <halogen/io/file_header.hpp>

namespace halogen::detail {

struct FoundCheckpoint {
    std::string path;
    FileHeader header;
};

/// Collective; the ranks share the verifying. Nothing if there is no checkpoint at all. `skipped`
/// gets, on rank 0, a sentence for each damaged file that is passed over. Throws InputError.
std::optional<FoundCheckpoint> find_checkpoint(
    const Communicator& communicator, const std::string& file_or_folder, const std::string& model,
    const std::function<void(const std::string&)>& skipped);

/// Collective. Restores the fields, `state.history`, and `found.header.settings`, which the caller
/// may have changed. Throws InputError, with the state untouched, if its size or fields differ.
void restore_checkpoint(State& state, const FoundCheckpoint& found);

}  // namespace halogen::detail
