#include <cstdlib>
#include <limits>

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/planning/resources.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen::detail {
namespace {

constexpr int most_threads = 4096;

/// 1 for each CPU that a process may run on; 0 is this process.
std::vector<int> allowed_cpus(pid_t process) {
    std::vector<int> allowed(CPU_SETSIZE);
    cpu_set_t set;
    if (sched_getaffinity(process, sizeof set, &set) != 0) return allowed;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) allowed[cpu] = CPU_ISSET(cpu, &set) ? 1 : 0;
    return allowed;
}

/// Where OpenMP binds threads, it has narrowed this thread's own set to its first place.
std::vector<int> own_cpus() {
    std::vector<int> allowed = allowed_cpus(0);
    for (int place = 0; place < omp_get_num_places(); ++place) {
        std::vector<int> cpus(omp_get_place_num_procs(place));
        omp_get_place_proc_ids(place, cpus.data());
        for (const int cpu : cpus)
            if (cpu < CPU_SETSIZE) allowed[cpu] = 1;
    }
    return allowed;
}

/// The first of the launchers' variables that is set.
int from_launcher(std::initializer_list<const char*> names, int otherwise) {
    for (const char* name : names)
        if (const char* text = std::getenv(name))
            return static_cast<int>(std::strtol(text, nullptr, 10));
    return otherwise;
}

Backend choose_backend(Backend asked, bool has_cuda_kernels) {
    if (asked == Backend::cpu) return asked;
    if (has_cuda_kernels && device_count() > 0) return Backend::cuda;
    if (asked == Backend::automatic) return Backend::cpu;
    throw InputError(has_cuda_kernels ? "the cuda back end needs a GPU, and none was found"
                                      : "the cuda back end needs a GPU, and this program was "
                                        "compiled without CUDA");
}

void check_subnormals() {
    const volatile double smallest = std::numeric_limits<double>::denorm_min();
    if (smallest + smallest == 0)
        throw InputError(
            "this program flushes subnormal numbers to zero, which changes results: link it and "
            "its libraries without -Ofast and -ffast-math");
}

void claim_threads(Resources& resources, const Communicator& node, const Options& options,
                   int ranks_on_node) {
    const std::vector<int> own = own_cpus();
    std::vector<int> users = own;
    node.reduce(std::span(users), MPI_SUM);
    std::vector<int> sharing;
    for (std::size_t cpu = 0; cpu < own.size(); ++cpu)
        if (own[cpu] != 0) sharing.push_back(users[cpu]);

    const auto used = std::ranges::count_if(users, [](int count) { return count > 0; });
    const auto offered = static_cast<int>(std::ranges::count(allowed_cpus(getppid()), 1));
    int share = thread_share(sharing);
    // The ranks of other communicators on this node cannot be asked which cores they have.
    const bool alone = ranks_on_node <= node.size();
    if (!alone) share = std::clamp(offered / ranks_on_node, 1, share);

    resources.threads = options.threads > 0                         ? options.threads
                        : std::getenv("OMP_NUM_THREADS") != nullptr ? omp_get_max_threads()
                                                                    : share;
    const bool launched = from_launcher({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}, 0) > 0;
    const bool content = options.threads > 0 && options.threads <= share;
    if (launched && alone && !content && resources.backend == Backend::cpu && 2 * used <= offered)
        resources.warning = fmt::format(
            "the launcher has bound the ranks on {} to {} of its {} cores: pass --bind-to none "
            "to mpirun, or start more ranks",
            host_name(), used, offered);
}

}  // namespace

int thread_share(const std::vector<int>& users) {
    constexpr double rounding = 1e-6;
    double share = rounding;
    for (const int count : users) share += 1.0 / count;
    return std::max(static_cast<int>(share), 1);
}

Resources claim_resources(const Communicator& all, const Communicator& node, const Options& options,
                          bool has_cuda_kernels) {
    Resources resources;
    all.agree([&] {
        if (options.threads < 0 || options.threads > most_threads)
            throw InputError(fmt::format("the number of threads is {}, but must be from 1 to {}",
                                         options.threads, most_threads));
        check_subnormals();
        resources.backend = choose_backend(options.backend, has_cuda_kernels);
    });
    const int ranks_on_node =
        from_launcher({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}, node.size());
    claim_threads(resources, node, options, ranks_on_node);

    const int wants_gpu = resources.backend == Backend::cuda ? 1 : 0;
    int gpu_ranks = 0;
    check_mpi(MPI_Scan(&wants_gpu, &gpu_ranks, 1, MPI_INT, MPI_SUM, node.handle()), "MPI_Scan");
    int world_size = 0;
    check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &world_size), "MPI_Comm_size");
    // In an ensemble, only the launcher knows this rank's place among all on the node.
    const int index =
        all.size() == world_size
            ? gpu_ranks - 1
            : from_launcher({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"},
                            gpu_ranks - 1);
    all.agree([&] {
        if (wants_gpu == 0) return;
        resources.device = device_for(index, device_count());
        set_current_device(resources.device);
        resources.device_name = device_info(resources.device).name;
    });
    return resources;
}

}  // namespace halogen::detail
