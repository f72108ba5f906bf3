#pragma once

#include <halogen/simulators/loop/simulation.hpp>

namespace halogen::detail {

/// How all the ranks of a job run.
struct ResourcesUsed {
    int ranks = 0, gpu_ranks = 0;
    int threads = 0;            ///< The most on a CPU rank, if there is one.
    std::string mpi_threads{};  ///< As from `mpi_thread_level`.
    std::string device_name{};
    /// Those that any GPU uses, from peer over nccl and direct to staged.
    std::vector<std::string> transports{};
    std::string warning{};  ///< That of the lowest rank with one.

    /// "cpu", "cuda" or "mixed".
    std::string backend() const;
    /// "cuda (NVIDIA H100), 2 ranks"
    std::string text() const;
};

/// Collective. The lowest level of thread support that MPI gives any rank, as --mpi-threads names
/// it.
std::string mpi_thread_level(const Communicator& ranks);

/// Collective.
ResourcesUsed resources_used(const Communicator& ranks, const RunInfo& own);

}  // namespace halogen::detail
