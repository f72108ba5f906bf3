#include <csignal>

#include <halogen/app/job/failure.hpp>
#include <halogen/app/job/job.hpp>
#include <halogen/app/job/signals.hpp>
#include <halogen/app/job/verify.hpp>
#include <halogen/app/report/plan.hpp>
#include <halogen/app/report/resources_used.hpp>
#include <halogen/comm/mpi/environment.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/simulators/planning/engine_options.hpp>

namespace halogen::detail {

void AnySimulator::call_for_each_member(const std::function<void(void*)>& extra) const {
    if (extra) simulation->cells().each_member([&](int /*member*/) { extra(object.get()); });
}

Program::Program(const ModelType& type, const void* sample, const RunOptions& preset,
                 const std::vector<HostFlag>& own_flags)
    : model(type, sample), defaults(preset), flags(own_flags) {}
Program::Program(const Program&) = default;
Program::~Program() = default;

int run_program(int argc, char** argv, const Program& program) {
    return run_program(argc, argv, program, Request{program.model, program.defaults});
}

int run_program(int argc, char** argv, const Program& program, const Request& defaults) {
    const double started = wall_seconds();
    // Before MPI, which can take long to start: an early request to stop must not kill the job.
    const StopSignals signals;

    // The flags are read before MPI starts, since they say how to start it. An error in them waits
    // until it has started, so that the ranks can agree on one message.
    std::vector<Flag> flags;
    CommandLine line;
    Request request = defaults;
    std::exception_ptr refusal;
    try {
        flags = flags_of(program, defaults);
        line = read_command_line(argc, argv, flags, defaults.options.description);
        if (line.answer.empty()) apply_flags(flags, line.given, request);
    } catch (...) {
        refusal = std::current_exception();
    }
    int host_started_mpi = 0;
    check_mpi(MPI_Initialized(&host_started_mpi), "MPI_Initialized");
    const Environment mpi(argc, argv, request.mpi_threads.value_or(MPI_THREAD_MULTIPLE));
    StopSignals::reclaim();
    const Communicator ranks(MPI_COMM_WORLD);
    const RenamedFlags renamed = renamed_flags(flags);
    const FailureHandler failures(MPI_COMM_WORLD, program_name(argc, argv), renamed);

    // Outside the try block, so that a failure is handled before their destructors run.
    std::optional<Console> console;
    std::optional<Job> job;
    try {
        ranks.agree([&] {
            if (refusal) std::rethrow_exception(refusal);
        });
        require_same_flags(ranks, program, flags, line.given);
        console.emplace(line.name, ranks.rank() == 0, request.quiet, renamed);
        if (!line.answer.empty()) {
            console->answer(line.answer);
            return exit_done;
        }
        int level = 0;
        check_mpi(MPI_Query_thread(&level), "MPI_Query_thread");
        if (request.mpi_threads.value_or(level) != level && host_started_mpi != 0)
            console->warn(
                "warning: the program has started MPI itself, so its thread level stays " +
                mpi_thread_level(ranks));
        if (request.plan > 0 || request.verify) {
            // These modes save no checkpoint, so a signal may end them at once.
            StopSignals::release();
            if (const int signal = StopSignals::received()) std::raise(signal);
        }

        const InheritedOptions for_other_simulators(request.how);
        Resolved resolved = resolve(ranks, program, flags, line, defaults, *console);
        if (request.plan > 0) console->answer(plan_text(resolved.request));
        if (request.verify) verify(ranks, program, resolved.request, *console);
        if (request.plan > 0 || request.verify) return exit_done;
        return job.emplace(ranks, program, std::move(resolved), *console, started).run();
    } catch (...) {
        if (console) console->clear_status();
        return failures.handle_current_exception();
    }
}

}  // namespace halogen::detail
