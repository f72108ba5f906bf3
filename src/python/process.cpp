// MPI's start and end in an interpreter, and what the machine has.

#include <chrono>
#include <cstdlib>
#include <thread>

#include <unistd.h>

#include <halogen/app/job/failure.hpp>
#include <halogen/storage/device/device.hpp>

#include "bindings.hpp"

namespace halogen::python {
namespace {

struct Leaving {
    Communicator ranks;
    pid_t process;
};

/// MPI_Finalize would wait for ranks that are waiting for this one. So a rank that ends with a
/// failing status gives them a moment, and then ends the job.
void end_mpi(int status, void* leaving) {
    using namespace std::chrono;
    if (getpid() != static_cast<Leaving*>(leaving)->process) return;
    int done = 0;
    MPI_Request arrival = MPI_REQUEST_NULL;
    if (MPI_Finalized(&done) != MPI_SUCCESS || done != 0 ||
        MPI_Ibarrier(static_cast<Leaving*>(leaving)->ranks.handle(), &arrival) != MPI_SUCCESS)
        return;
    const auto deadline = steady_clock::now() + seconds(3);
    while (MPI_Test(&arrival, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0) {
        if (status != 0 && steady_clock::now() > deadline) MPI_Abort(MPI_COMM_WORLD, status);
        std::this_thread::sleep_for(milliseconds(1));
    }
    MPI_Finalize();
}

/// Starts MPI unless mpi4py has. Returns the number of ranks.
int start_mpi(int threads) {
    int started = 0, granted = 0, ranks = 0;
    check_mpi(MPI_Initialized(&started), "MPI_Initialized");
    if (started == 0) {
        const std::array levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                MPI_THREAD_MULTIPLE};
        check_mpi(MPI_Init_thread(nullptr, nullptr, levels.at(threads), &granted),
                  "MPI_Init_thread");
        if (on_exit(end_mpi, new Leaving{Communicator(MPI_COMM_WORLD), getpid()}) != 0)
            throw std::bad_alloc();
    }
    check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &ranks), "MPI_Comm_size");
    return ranks;
}

int end_job(const FailureHandler& handler, const std::string& message, bool is_input) {
    try {
        if (is_input) throw InputError(message);
        throw Error(message);
    } catch (const Error&) {
        return handler.handle_current_exception();
    }
}

}  // namespace

void bind_process(py::module_& module) {
    module.attr("version") = HALOGEN_VERSION;
#ifdef OPEN_MPI
    module.attr("has_open_mpi") = true;
#else
    module.attr("has_open_mpi") = false;
#endif
    module.def("start_mpi", start_mpi, Released());
    module.def("world", [] { return MPI_Comm_c2f(MPI_COMM_WORLD); });
    // The first rank has done it before the others start, and all fail if one does.
    module.def("compile_in_turn",
               [](MPI_Fint handle, const std::string& source, const py::object& work) {
                   const Callback callback(work);
                   const py::gil_scoped_release released;
                   const Communicator ranks(MPI_Comm_f2c(handle));
                   if (ranks.reduce(ranks.broadcast(source) == source ? 1 : 0, MPI_MIN) == 0)
                       throw InputError(
                           "the model is not the same on all ranks: a constant in it differs, as "
                           "one from np.random would; use site.random()");
                   for (const bool is_first : {true, false})
                       ranks.agree([&] {
                           if (is_first == (ranks.rank() == 0)) callback.call();
                       });
               });
    module.def(
        "gpu_architectures",
        [] {
            std::vector<int> found(device_count());
            for (int i = 0; i < std::ssize(found); ++i)
                found[i] = 10 * device_info(i).compute_major + device_info(i).compute_minor;
            return found;
        },
        Released());
    // It is never destroyed, as mpi4py may have ended MPI by then.
    py::class_<FailureHandler, std::unique_ptr<FailureHandler, py::nodelete>>(module,
                                                                              "FailureHandler")
        .def(py::init(
            [](const std::string& program) { return new FailureHandler(MPI_COMM_WORLD, program); }))
        .def("end_job", end_job, Released());
}

}  // namespace halogen::python
