#include <fmt/format.h>

#include <halogen/app/job/restart.hpp>
#include <halogen/io/restart/checkpoint_reader.hpp>
#include <halogen/simulators/loop/simulation.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen {

void detail::restore_checkpoint(Simulation& simulation, const FoundCheckpoint& found) {
    const NvtxRange range("halogen: restore checkpoint");
    const CheckpointReader reader(simulation.fields(), found);
    simulation.resume(found.header.record);
    reader.fill_fields();
    simulation.history() = {found.header.run, found.header.record.step, found.header.notes};
}

bool restart(detail::Simulation& simulator, const std::string& file_or_folder) {
    const auto found = detail::find_checkpoint(
        simulator.communicator(), file_or_folder, simulator.fields().schema().model,
        [](const std::string& note) { fmt::print(stderr, "halogen: {}\n", note); });
    if (found) detail::restore_checkpoint(simulator, *found);
    return found.has_value();
}

}  // namespace halogen
