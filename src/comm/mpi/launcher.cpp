#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <unistd.h>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/comm/mpi/launcher.hpp>
#include <halogen/core/error.hpp>

namespace halogen::detail {
namespace {

struct Launcher {
    const char* task_count;  ///< The name of the variable.
    const char* name;
};

// Slurm is last, since an mpirun in an allocation starts its daemons with srun, whose variables the
// ranks inherit. A batch script has SLURM_NTASKS, but only srun's tasks have the count of a step.
constexpr std::array<Launcher, 3> launchers{
    {{"OMPI_COMM_WORLD_SIZE", "Open MPI's mpirun"},
     {"PMI_SIZE", "a PMI launcher such as MPICH's mpiexec or srun --mpi=pmi2"},
     {"SLURM_STEP_NUM_TASKS", "srun"}}};

/// The first record that contains `text` in a file of /proc/PID; empty if there is none.
std::string process_record(long process, const char* file, char separator, std::string_view text) {
    std::ifstream in(fmt::format("/proc/{}/{}", process, file));
    for (std::string record; std::getline(in, record, separator);)
        if (record.find(text) != std::string::npos) return record;
    return "";
}

/// Whether an MPI program lies between the launcher and this process, which then has only
/// inherited `variable`. A shell script or another wrapper in that place does not count.
bool is_child_of_a_rank(const char* variable) {
    const std::string setting = fmt::format("{}={}", variable, std::getenv(variable));
    for (long process = getppid(); process_record(process, "environ", '\0', setting) == setting;) {
        if (!process_record(process, "maps", '\n', "/libmpi").empty()) return true;
        const std::string parent = process_record(process, "status", '\n', "PPid:");
        if (parent.empty()) break;
        process = std::stol(parent.substr(parent.find(':') + 1));
    }
    return false;
}

}  // namespace

int from_launcher(std::initializer_list<const char*> names, int otherwise) {
    for (const char* name : names)
        if (const char* text = std::getenv(name))
            return static_cast<int>(std::strtol(text, nullptr, 10));
    return otherwise;
}

void check_launcher() {
    int ranks = 0;
    check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &ranks), "MPI_Comm_size");
    if (ranks > 1 || from_launcher({"HALOGEN_INDEPENDENT_TASKS"}, 0) != 0) return;
    const auto launcher = std::ranges::find_if(
        launchers, [](const Launcher& each) { return std::getenv(each.task_count) != nullptr; });
    if (launcher == launchers.end()) return;
    const int tasks = from_launcher({launcher->task_count}, 1);
    // `srun --pty` gives a shell to one task alone, whatever their number.
    const bool is_typed =
        launcher + 1 == launchers.end() && std::getenv("SLURM_PTY_PORT") != nullptr;
    if (tasks <= 1 || is_typed || is_child_of_a_rank(launcher->task_count)) return;
    throw InputError(fmt::format(
        "{} started {} tasks ({}={}), but MPI did not join them, so each would run the whole grid: "
        "use the mpirun of this program's MPI ({}) or srun with a matching --mpi, or set "
        "HALOGEN_INDEPENDENT_TASKS=1 if they are separate runs",
        launcher->name, tasks, launcher->task_count, tasks, mpi_library()));
}

}  // namespace halogen::detail
