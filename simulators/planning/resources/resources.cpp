#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <optional>

#include <fmt/format.h>
#include <omp.h>

#include <halogen/comm/mpi/launcher.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/simulators/planning/resources/cores.hpp>
#include <halogen/simulators/planning/resources/devices.hpp>
#include <halogen/simulators/planning/resources/resources.hpp>
#include <halogen/simulators/planning/resources/thread_trial.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen::detail {

struct FallbackWarning {
    std::atomic<bool> given{false};
};

namespace {

constexpr int most_threads = 4096;

Backend choose_backend(Backend asked, bool has_cuda_kernels) {
    if (asked == Backend::cpu) return asked;
    if (has_cuda_kernels && device_count() > 0) return Backend::cuda;
    if (asked == Backend::automatic) return Backend::cpu;
    std::string why = has_cuda_kernels ? device_fault() : "this program was compiled without CUDA";
    if (why.empty()) why = "none was found";
    throw InputError("the cuda back end needs a GPU, and " + why);
}

void check_subnormals() {
    const volatile double smallest = std::numeric_limits<double>::denorm_min();
    if (smallest + smallest == 0)
        throw InputError(
            "this program flushes subnormal numbers to zero, which changes results: link it and "
            "its libraries without -Ofast and -ffast-math");
}

/// Collective. Says once in a process, for the lowest such rank, why it fell back to the CPU.
void warn_of_fallback(const Communicator& all, bool fell_back) {
    const std::string fault = fell_back ? device_fault() : "";
    const bool is_news = !fault.empty() && !process_wide<FallbackWarning>().given.exchange(true);
    if (all.reduce(is_news ? all.rank() : all.size(), MPI_MIN) != all.rank()) return;
    std::fprintf(stderr, "halogen: warning: running on the CPU, as no GPU can be used on %s: %s\n",
                 host_name().c_str(), fault.c_str());
}

/// Collective. This rank's share of the CPUs, and a warning if the launcher leaves many idle.
int share_cpus(Resources& resources, const Bindings& bindings, const Communicator& node,
               const Options& options) {
    CpuUsers users = bindings.own;
    users.resize(node.reduce(static_cast<int>(users.size()), MPI_MAX));
    node.reduce(std::span(users), MPI_SUM);
    std::vector<int> sharing;
    for (std::size_t cpu = 0; cpu < bindings.own.size(); ++cpu)
        if (bindings.own[cpu] != 0) sharing.push_back(users[cpu]);
    const int share = thread_share(sharing);

    // The ranks of other communicators on this node cannot be asked which CPUs they have.
    const int ranks = from_launcher({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}, node.size());
    if (ranks > node.size())
        return std::clamp(static_cast<int>(std::ranges::count(bindings.launcher, 1)) / ranks, 1,
                          share);

    const int used = bindings.count_cores(users), offered = bindings.count_cores(bindings.launcher);
    const bool launched = from_launcher({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}, 0) > 0;
    const bool content = options.threads > 0 && options.threads <= share;
    if (launched && !content && resources.backend == Backend::cpu && 2 * used <= offered)
        resources.warning = fmt::format(
            "the launcher has bound the ranks on {} to {} of its {} cores: pass --bind-to none "
            "to mpirun, or start more ranks",
            host_name(), used, offered);
    return share;
}

/// Collective. If the system's limits allow fewer threads than the user asked for, it throws. If
/// they allow fewer than the default share, it takes fewer.
void claim_threads(Resources& resources, const Communicator& all, const Options& options,
                   int share) {
    const char* const asker = options.threads > 0                         ? "--threads"
                              : std::getenv("OMP_NUM_THREADS") != nullptr ? "OMP_NUM_THREADS"
                                                                          : nullptr;
    const int wanted = options.threads > 0 ? options.threads
                       : asker != nullptr  ? omp_get_max_threads()
                                           : share;
    constexpr const char* limits =
        "the limits on processes and address space (ulimit -u, ulimit -v)";
    std::optional<ThreadTrial> trial;
    int possible = 0;
    all.agree([&] {
        possible = trial.emplace(wanted).possible();
        if (possible < wanted && asker != nullptr)
            throw InputError(
                fmt::format("{} asks for {} threads, but {} let this rank start only {}", asker,
                            wanted, limits, possible));
    });
    // Only half of what is possible, to leave address space for the grid.
    resources.threads = possible < wanted ? std::max(possible / 2, 1) : wanted;
    if (possible < wanted)
        resources.warning = fmt::format("a rank on {} takes {} of its {} threads, because of {}",
                                        host_name(), resources.threads, wanted, limits);
    trial->start_team(resources.threads);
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
    Bindings bindings;
    all.agree([&] {
        check_launcher();
        if (options.threads < 0 || options.threads > most_threads)
            throw InputError(fmt::format("the number of threads is {}, but must be from 1 to {}",
                                         options.threads, most_threads));
        if (options.device < -1)
            throw InputError(
                fmt::format("the device is {}, but GPUs count from 0", options.device));
        check_subnormals();
        const bool names_a_gpu = options.backend == Backend::automatic && options.device >= 0;
        resources.backend =
            choose_backend(names_a_gpu ? Backend::cuda : options.backend, has_cuda_kernels);
        bindings = read_bindings();
    });
    warn_of_fallback(all, has_cuda_kernels && options.backend == Backend::automatic);
    claim_threads(resources, all, options, share_cpus(resources, bindings, node, options));

    resources.device = claim_device(all, node, resources.backend == Backend::cuda, options.device);
    all.agree([&] {
        if (resources.device) resources.device_name = device_info(*resources.device).name;
    });
    return resources;
}

}  // namespace halogen::detail
