#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/app/report/console.hpp>
#include <halogen/app/report/resources_used.hpp>
#include <halogen/core/text.hpp>

namespace halogen::detail {
namespace {

/// That of the lowest rank whose text is not empty.
std::string first_text(const Communicator& ranks, const std::string& text) {
    return ranks.broadcast(text,
                           ranks.reduce(text.empty() ? ranks.size() - 1 : ranks.rank(), MPI_MIN));
}

}  // namespace

std::string ResourcesUsed::backend() const {
    return gpu_ranks == 0 ? "cpu" : gpu_ranks == ranks ? "cuda" : "mixed";
}

std::string ResourcesUsed::text() const {
    const int cpu_ranks = ranks - gpu_ranks;
    std::string gpus = "cuda (" + device_name + "), " + counted(gpu_ranks, "rank");
    if (!transports.empty() && transports[0] != "staged")
        gpus += fmt::format(", {} transport", fmt::join(transports, " and "));
    std::string cpus = "cpu, " + counted(cpu_ranks, "rank") + " of " + counted(threads, "thread");
    return gpu_ranks == 0 ? cpus : cpu_ranks == 0 ? gpus : gpus + ", and " + cpus;
}

std::string mpi_thread_level(const Communicator& ranks) {
    int own = 0;
    check_mpi(MPI_Query_thread(&own), "MPI_Query_thread");
    switch (ranks.reduce(own, MPI_MIN)) {
        case MPI_THREAD_MULTIPLE:
            return "multiple";
        case MPI_THREAD_SERIALIZED:
            return "serialized";
        case MPI_THREAD_FUNNELED:
            return "funneled";
        default:
            return "single";
    }
}

ResourcesUsed resources_used(const Communicator& ranks, const RunInfo& own) {
    const bool on_gpu = own.backend == Backend::cuda;
    ResourcesUsed used{ranks.size(), ranks.reduce(on_gpu ? 1 : 0, MPI_SUM)};
    for (const auto& [kind, name] : {std::pair{Transport::peer, "peer"},
                                     {Transport::nccl, "nccl"},
                                     {Transport::direct, "direct"},
                                     {Transport::staged, "staged"}})
        if (ranks.reduce(std::ranges::count(own.transports, kind), MPI_MAX) > 0)
            used.transports.emplace_back(name);
    used.threads = ranks.reduce(on_gpu && used.gpu_ranks < used.ranks ? 0 : own.threads, MPI_MAX);
    used.mpi_threads = mpi_thread_level(ranks);
    used.device_name = first_text(ranks, own.device_name);
    used.warning = first_text(ranks, own.warning);
    return used;
}

}  // namespace halogen::detail
