#include <exception>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/comm/mpi/environment.hpp>
#include <halogen/core/error.hpp>

namespace halogen {

Environment::Environment(int& argc, char**& argv, int threads) {
    if (threads != MPI_THREAD_SINGLE && threads != MPI_THREAD_FUNNELED &&
        threads != MPI_THREAD_SERIALIZED && threads != MPI_THREAD_MULTIPLE)
        throw InputError(std::to_string(threads) +
                         " is no level of thread support, such as MPI_THREAD_FUNNELED");
    int running = 0;
    detail::check_mpi(MPI_Initialized(&running), "MPI_Initialized");
    if (running != 0) return;
    int granted = 0;
    detail::check_mpi(MPI_Init_thread(&argc, &argv, threads, &granted), "MPI_Init_thread");
    started_ = true;
}

Environment::~Environment() {
    // MPI_Finalize would wait for ranks that have not failed. Exiting without it ends the job.
    if (started_ && std::uncaught_exceptions() == 0) MPI_Finalize();
}

}  // namespace halogen
