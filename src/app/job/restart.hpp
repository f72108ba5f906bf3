#pragma once

#include <string>
#include <vector>

namespace halogen {

template <class Model>
class Simulator;

namespace detail {

class EventLoop;
class Simulation;
struct FoundCheckpoint;

/// Collective. Restores the fields, the history, and `found.header.record`, which the caller may
/// have changed. Throws InputError, with the simulation untouched, if its size or fields differ.
void restore_checkpoint(Simulation& simulation, const FoundCheckpoint& found);

template <class Model>
EventLoop& loop_of(Simulator<Model>& simulator);

/// Throws Error if the loop's events or files could not follow a jump to another step.
void require_restartable(const EventLoop& loop);

}  // namespace detail

/// Continues a simulator, on any ranks and back end, from a checkpoint or from the newest one in a
/// folder that verifies; says on stderr which it skipped. Returns false, changing nothing, if the
/// folder has no checkpoint or does not exist. Settings that the simulator leaves at their defaults
/// come from the checkpoint. Collective. Throws InputError, changing nothing, if none verifies; for
/// a snapshot, a newer format, or another model or size; and if the simulator was given a setting
/// or has loaded a file that is not the run's. `together` are those that Checkpoints was given.
bool restart(detail::Simulation& simulator, const std::string& file_or_folder,
             const std::vector<detail::Simulation*>& together = {});

/// It also throws Error from an event, and once a simulator has been run with a recorder.
template <class Model, class... Others>
bool restart(Simulator<Model>& simulator, const std::string& file_or_folder,
             Simulator<Others>&... together) {
    detail::require_restartable(detail::loop_of(simulator));
    (detail::require_restartable(detail::loop_of(together)), ...);
    return restart(static_cast<detail::Simulation&>(simulator), file_or_folder,
                   {&static_cast<detail::Simulation&>(together)...});
}

}  // namespace halogen
