#pragma once

// What a restart's flags and steering cannot change, since a part of the state was made before.

#include <halogen/app/flags/resolve.hpp>

namespace halogen::detail {

/// Of a job that continues a checkpoint. Throws InputError for a dt that the saved previous level
/// does not suit, and warns of a grid that has moved beneath the saved cells.
void check_overrides(const Resolved& resolved, Console& console);

/// Collective. Warns of each medium that the model would now make otherwise than with `before`.
void warn_of_kept_media(const Program& program, const Request& request, Simulation& simulation,
                        const RunRecord& before, Console& console);

}  // namespace halogen::detail
