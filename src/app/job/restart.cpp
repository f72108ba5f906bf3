#include <fmt/format.h>

#include <halogen/app/job/restart.hpp>
#include <halogen/core/error.hpp>
#include <halogen/io/history/author.hpp>
#include <halogen/io/restart/checkpoint_reader.hpp>
#include <halogen/simulators/loop/event_loop.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen {

void detail::restore_checkpoint(Simulation& simulation, const FoundCheckpoint& found) {
    const NvtxRange range("halogen: restore checkpoint");
    const CheckpointReader reader(simulation.fields(), found);
    simulation.resume(found.header.record, found.header.arrays);
    reader.fill_fields();
    simulation.history() = resumed_history(simulation.communicator(), found.header);
}

void detail::require_restartable(const EventLoop& loop) {
    if (loop.is_running_or_recording())
        throw Error(
            "a simulator cannot be restarted from an event, or once it has been run with a "
            "recorder: restart a new one");
}

bool restart(detail::Simulation& simulator, const std::string& file_or_folder) {
    const auto found = detail::find_checkpoint(
        simulator.communicator(), file_or_folder, simulator.fields().schema().model,
        [](const std::string& note) { fmt::print(stderr, "halogen: {}\n", note); });
    if (!found) return false;
    detail::restore_checkpoint(simulator, *found);
    detail::note_possible_branch(simulator.history());
    return true;
}

}  // namespace halogen
