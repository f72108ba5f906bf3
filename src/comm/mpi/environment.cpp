#include <exception>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/comm/mpi/environment.hpp>

namespace halogen {

Environment::Environment(int& argc, char**& argv) {
    int running = 0;
    detail::check_mpi(MPI_Initialized(&running), "MPI_Initialized");
    if (running != 0) return;
    int granted = 0;
    detail::check_mpi(MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &granted),
                      "MPI_Init_thread");
    started_ = true;
}

Environment::~Environment() {
    // MPI_Finalize would wait for ranks that have not failed. Exiting without it ends the job.
    if (started_ && std::uncaught_exceptions() == 0) MPI_Finalize();
}

}  // namespace halogen
