// MPI's start and end in an interpreter, and what the machine has.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <unistd.h>

#include <halogen/app/job/failure.hpp>
#include <halogen/core/notebook.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/io/history/job_identity.hpp>
#include <halogen/simulators/planning/resources/devices.hpp>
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

/// Returns false if mpi4py has started it already. Only otherwise does it wait for other ranks.
bool start_mpi(int threads) {
    int started = 0, granted = 0;
    check_mpi(MPI_Initialized(&started), "MPI_Initialized");
    if (started != 0) return false;
    const std::array levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                            MPI_THREAD_MULTIPLE};
    check_mpi(MPI_Init_thread(nullptr, nullptr, levels.at(threads), &granted), "MPI_Init_thread");
    if (on_exit(end_mpi, new Leaving{Communicator(MPI_COMM_WORLD), getpid()}) != 0)
        throw std::bad_alloc();
    return true;
}

int rank_count(MPI_Fint handle) {
    int ranks = 0;
    check_mpi(MPI_Comm_size(MPI_Comm_f2c(handle), &ranks), "MPI_Comm_size");
    return ranks;
}

/// Collective. Of the GPU that this rank's simulator will take, as in 90; 0 if it will take none.
int gpu_architecture(MPI_Fint handle, bool wants_gpu, int asked) {
    const Communicator ranks(MPI_Comm_f2c(handle));
    const int device = choose_device(ranks, ranks.node(), wants_gpu && device_count() > 0, asked);
    if (device < 0) return 0;
    const DeviceInfo info = device_info(device);
    return 10 * info.compute_major + info.compute_minor;
}

/// For a rank that has no means to learn whether the others have failed too.
void abort_job(const std::string& program, const std::string& message, bool is_input) {
    int rank = 0;
    check_mpi(MPI_Comm_rank(MPI_COMM_WORLD, &rank), "MPI_Comm_rank");
    std::fprintf(stderr, "%s: rank %d on %s: %s\n", program.c_str(), rank, host_name().c_str(),
                 message.c_str());
    MPI_Abort(MPI_COMM_WORLD, is_input ? exit_bad_input : exit_failed);
}

int end_job(const FailureHandler& handler, const std::string& message, bool is_input) {
    try {
        if (is_input) throw InputError(message);
        throw Error(message);
    } catch (const Error&) {
        return handler.handle_current_exception();
    }
}

void show_in_notebook(const std::string& line, double share) {
    const py::gil_scoped_acquire lock;
    try {
        py::module_::import("halogen._notebook").attr("show_progress")(line, share);
    } catch (py::error_already_set& error) {
        error.discard_as_unraisable(__func__);  // That is no reason to end a run.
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
    module.def("note_notebook", [] { process_wide<Notebook>().show_progress = show_in_notebook; });
    module.def("forget_runs", forget_runs_of_this_process);
    module.def("world", [] { return MPI_Comm_c2f(MPI_COMM_WORLD); });
    module.def("rank_count", rank_count);
    module.def("gpu_architecture", gpu_architecture, Released());
    module.def("abort_job", abort_job, Released());
    // The first rank compiles before the others start, which then find its result in the cache.
    // All fail if one does.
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
        .def(py::init([](MPI_Fint handle, const std::string& program) {
            return new FailureHandler(MPI_Comm_f2c(handle), program);
        }))
        .def("end_job", end_job, Released());
}

}  // namespace halogen::python
