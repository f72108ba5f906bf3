// Halo exchange, overlap and balancing. Those on the CPU take mpirun, with a core for each rank.

#include <thread>

#include <fmt/format.h>
#include <sched.h>

#include <halogen/simulators/loop/event_loop.hpp>

#include "link_delay.hpp"
#include "suite.hpp"

namespace bench {
namespace {

using Options = halogen::detail::TestOptions;
using halogen::detail::check_mpi;
using halogen::detail::Communicator;

/// Runs `work` on the first `count` ranks while the others sleep, and gives all its result.
double on_first(const Communicator& world, int count, const std::function<double(MPI_Comm)>& work) {
    MPI_Comm some = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split(world.handle(), world.rank() < count ? 0 : MPI_UNDEFINED, 0, &some),
              "MPI_Comm_split");
    double result = 0;
    if (some != MPI_COMM_NULL) {
        result = work(some);
        check_mpi(MPI_Comm_free(&some), "MPI_Comm_free");
    }
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(MPI_Ibcast(&result, 1, MPI_DOUBLE, 0, world.handle(), &request), "MPI_Ibcast");
    for (int done = 0; done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(5)))
        check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
    return result;
}

class OnRanks {
public:
    OnRanks(const Suite& suite, const Problem& problem) : suite_(suite), problem_(problem) {}

    /// Seconds a step on `ranks` ranks of one thread, unless `change` says otherwise.
    double seconds(int ranks, Coord size, const std::function<void(Options&)>& change = {}) {
        return on_first(world_, ranks, [&](MPI_Comm some) {
            Options options = suite_.options(problem_, size);
            options.threads = 1;
            options.communicator = some;
            if (change) change(options);
            const auto runner = problem_.halogen(options);
            if (options.balance_every > 0) runner->run(10 * options.balance_every);
            const double result = seconds_per_step(*runner, some);
            tuning_ = tuning_of(*runner);
            return result;
        });
    }

    void against_threads() {
        const Coord size = problem_.on_cpu;
        const double threads = seconds(1, size, [](Options& options) { options.threads = 2; });
        const double ranks = seconds(2, size);
        suite_.report({"ranks/threads/" + problem_.name,
                       {{"Gcell/s on two ranks", giga_cells(size) / ranks},
                        {"x two threads", threads / ranks}},
                       tuning_});
    }

    void scaling() {
        const int slowest = problem_.dims - 1;
        const Coord whole = problem_.dims == 2 ? Coord{4096, 4096, 1} : Coord{256, 256, 256};
        Coord share = whole;
        share[slowest] /= 2;
        double strong_base = 0, weak_base = 0;
        for (int ranks = 1; ranks <= world_.size(); ranks *= 2) {
            Coord grown = share;
            grown[slowest] *= ranks;
            const double strong = seconds(ranks, whole), weak = seconds(ranks, grown);
            if (ranks == 1) std::tie(strong_base, weak_base) = std::pair{strong, weak};
            suite_.report({fmt::format("ranks/scaling/{}/{}", problem_.name, ranks),
                           {{"Gcell/s", giga_cells(whole) / strong},
                            {"strong efficiency", strong_base / strong / ranks},
                            {"weak efficiency", weak_base / weak}}});
        }
    }

    void slow_link() {
        constexpr Coord size{1024, 1024};
        const double undelayed = seconds(2, size);
        set_link_delay(1e-3);
        const double naive = seconds(2, size, [](Options& options) {
            options.depth = 1;
            options.switches.overlap = false;
        });
        const double tuned = seconds(2, size);
        set_link_delay(0);
        suite_.report({"ranks/delay",
                       {{"ms a step with no delay", 1e3 * undelayed},
                        {"ms at depth 1", 1e3 * naive},
                        {"ms tuned", 1e3 * tuned},
                        {"x depth 1", naive / tuned}},
                       tuning_});
    }

    /// A thread that spins on rank 1's core halves its speed. At best, the two then do in 2/3 of
    /// the time what they would in all of it.
    void balance() {
        constexpr Coord size{4096, 4096};
        cpu_set_t before, one;
        sched_getaffinity(0, sizeof before, &before);
        CPU_ZERO(&one);
        for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; ++cpu)
            if (CPU_ISSET(cpu, &before) && seen++ == world_.rank() % CPU_COUNT(&before))
                CPU_SET(cpu, &one);
        sched_setaffinity(0, sizeof one, &one);
        std::jthread rival;
        if (world_.rank() == 1)
            rival = std::jthread([](const std::stop_token& stop) {
                while (!stop.stop_requested()) {
                }
            });
        const double even = seconds(2, size);
        const double balanced =
            seconds(2, size, [](Options& options) { options.balance_every = 96; });
        sched_setaffinity(0, sizeof before, &before);
        suite_.report({"ranks/balance",
                       {{"ms a step with even cuts", 1e3 * even},
                        {"ms balanced", 1e3 * balanced},
                        {"of the possible gain", (even - balanced) / (even / 3)}}});
    }

private:
    const Suite& suite_;
    const Problem& problem_;
    Communicator world_{MPI_COMM_WORLD};
    std::string tuning_;
};

/// One GPU rank that sends its periodic halos to itself through MPI.
void loopback(const Suite& suite, const Problem& problem) {
    Options options = suite.options(problem, problem.on_gpu);
    options.boundary = "periodic";
    const double alone = seconds_per_step(*problem.halogen(options));

    options.switches.loopback = true;
    auto runner = problem.halogen(options);
    const double overlapped = seconds_per_step(*runner);
    const std::string tuning = tuning_of(*runner);
    options.depth = runner->simulation()->info().depth;
    options.switches.overlap = false;
    runner.reset();
    runner = problem.halogen(options);
    seconds_per_step(*runner);
    const auto before = runner->loop()->timing();
    runner->run(Index{10} * options.depth);
    const double exchange = (runner->loop()->timing().halos - before.halos) / (10 * options.depth);

    suite.report({"ranks/loopback/" + problem.name,
                  {{"ms a step", 1e3 * overlapped},
                   {"ms of compute alone", 1e3 * alone},
                   {"ms of exchange alone", 1e3 * exchange},
                   {"of the speed without MPI", alone / overlapped},
                   {"x the longer", overlapped / std::max(alone, exchange)}},
                  tuning});
}

}  // namespace

void rank_benchmarks(const Suite& suite) {
    const int ranks = Communicator(MPI_COMM_WORLD).size();
    for (const Problem& problem : heat_problems()) {
        if (!problem.name.ends_with("f64")) continue;
        if (ranks == 1) {
            if (suite.on_gpu() && suite.wants("ranks/loopback/" + problem.name))
                loopback(suite, problem);
            continue;
        }
        OnRanks on(suite, problem);
        if (suite.wants("ranks/threads/" + problem.name)) on.against_threads();
        if (suite.wants("ranks/scaling/" + problem.name)) on.scaling();
        if (problem.dims == 2 && suite.wants("ranks/delay")) on.slow_link();
        if (problem.dims == 2 && suite.wants("ranks/balance")) on.balance();
    }
}

}  // namespace bench
