#pragma once

#include <string>

namespace halogen {
namespace detail {

class Simulation;
struct FoundCheckpoint;

/// Collective. Restores the fields, the history, and `found.header.record`, which the caller may
/// have changed. Throws InputError, with the simulation untouched, if its size or fields differ.
void restore_checkpoint(Simulation& simulation, const FoundCheckpoint& found);

}  // namespace detail

/// Continues a simulator, on any ranks and back end, from a checkpoint or from the newest one in a
/// folder that verifies; says on stderr which it skipped. Call it before the first step. Returns
/// false, changing nothing, if the folder has no checkpoint or does not exist. Collective. Throws
/// InputError if none verifies, or for a snapshot, a newer format, or another model or size.
bool restart(detail::Simulation& simulator, const std::string& file_or_folder);

}  // namespace halogen
