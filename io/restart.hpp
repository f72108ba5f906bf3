#pragma once

#include <string>

#include <halogen/comm/recorder.hpp>

namespace halogen {

/// Continues a simulator, on any ranks and back end, from a checkpoint or from the newest one in a
/// folder that verifies; says on stderr which it skipped. Call it before the first step. Returns
/// false, changing nothing, if the folder has no checkpoint or does not exist. Collective. Throws
/// InputError if none verifies, or for a snapshot, a newer format, or another model or size.
bool restart(detail::State& simulator, const std::string& file_or_folder);

}  // namespace halogen
