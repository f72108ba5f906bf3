// Halo exchange, overlap and balancing. Those on the CPU take mpirun, with a core for each rank.

#include <thread>

#include <fmt/format.h>
#include <sched.h>

#include <halogen/core/text.hpp>
#include <halogen/simulators/loop/event_loop.hpp>

#include "link_delay.hpp"
#include "suite.hpp"

namespace bench {
namespace {

using Options = halogen::detail::EngineOptions;
using halogen::Transport;
using halogen::detail::check_mpi;
using halogen::detail::Communicator;

constexpr std::array<std::pair<const char*, Transport>, 3> transports{
    {{"staged", Transport::staged}, {"peer", Transport::peer}, {"nccl", Transport::nccl}}};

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
            tuning_ = fmt::format(
                "{}, {}",
                halogen::detail::size_text(runner->simulation()->info().layout, problem_.dims),
                tuning_of(*runner));
            return result;
        });
    }

    void against_threads() {
        const Coord size = problem_.dims == 2 ? problem_.on_cpu : Coord{512, 512, 512};
        const double threads =
            seconds(1, size, [&](Options& options) { options.threads = world_.size(); });
        const double ranks = seconds(world_.size(), size);
        suite_.report({"ranks/threads/" + problem_.name,
                       {{"Gcell/s on ranks", giga_cells(size) / ranks},
                        {"x as many threads", threads / ranks}},
                       tuning_});
    }

    /// Against one rank, on the same GPU.
    void sharing_a_gpu() {
        const Coord size = problem_.on_gpu;
        const double alone = seconds(1, size, [](Options& options) { options.device = 0; });
        for (const auto& [name, transport] : {transports[0], transports[1]}) {
            const double shared = seconds(world_.size(), size, [&](Options& options) {
                options.device = 0;
                options.transport = transport;
            });
            suite_.report(
                {fmt::format("ranks/sharing/{}/{}", problem_.name, name),
                 {{"Gcell/s", giga_cells(size) / shared}, {"of one rank", alone / shared}},
                 tuning_});
        }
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

/// One GPU rank that sends its periodic halos to itself, against one that copies them.
void loopback(const Suite& suite, const Problem& problem) {
    Options options = suite.options(problem, problem.on_gpu);
    options.boundary = "periodic";
    double alone = 0;
    for (const auto& [kind, transport] : transports) {
        const std::string name = fmt::format("ranks/loopback/{}/{}", problem.name, kind);
        if (!suite.wants(name)) continue;
        if (alone == 0) alone = seconds_per_step(*problem.halogen(options));

        Options sending = options;
        sending.switches.loopback = true;
        sending.transport = transport;
        auto runner = problem.halogen(sending);
        const double tuned = seconds_per_step(*runner);
        const std::string tuning = tuning_of(*runner);
        sending.depth = runner->simulation()->info().depth;
        sending.switches.overlap = false;
        runner.reset();
        runner = problem.halogen(sending);
        runner->run(Index{10} * sending.depth);
        const double before = runner->loop()->timing().halos;
        runner->run(Index{10} * sending.depth);
        const double exchange = (runner->loop()->timing().halos - before) / (10 * sending.depth);

        suite.report({name,
                      {{"ms a step", 1e3 * tuned},
                       {"ms of compute alone", 1e3 * alone},
                       {"ms of exchange alone", 1e3 * exchange},
                       {"of the speed without messages", alone / tuned}},
                      tuning});
    }
}

/// A grid so small that its rounds are bound by their launches.
void graphs(const Suite& suite, const Problem& problem) {
    Options options = suite.options(problem, {32, 32, 32});
    options.boundary = "mirror";
    const double tuned = seconds_per_step(*problem.halogen(options));
    options.switches.graphs = 0;
    suite.report({"ranks/graphs",
                  {{"µs a step", 1e6 * tuned},
                   {"µs without graphs", 1e6 * seconds_per_step(*problem.halogen(options))}}});
}

}  // namespace

void rank_benchmarks(const Suite& suite) {
    const int ranks = Communicator(MPI_COMM_WORLD).size();
    if (ranks == 1) {
        for (const Problem& problem :
             {heat_problems()[0], heat_problems()[2], fluid_problems()[1], example_problems()[2]})
            if (suite.on_gpu()) loopback(suite, problem);
        if (suite.on_gpu() && suite.wants("ranks/graphs")) graphs(suite, example_problems()[2]);
        return;
    }
    for (const Problem& problem : heat_problems()) {
        if (!problem.name.ends_with("f64")) continue;
        OnRanks on(suite, problem);
        if (suite.on_gpu()) {
            if (suite.wants("ranks/sharing/" + problem.name)) on.sharing_a_gpu();
            continue;
        }
        if (suite.wants("ranks/threads/" + problem.name)) on.against_threads();
        if (suite.wants("ranks/scaling/" + problem.name)) on.scaling();
        if (problem.dims == 2 && suite.wants("ranks/delay")) on.slow_link();
        if (problem.dims == 2 && suite.wants("ranks/balance")) on.balance();
    }
}

}  // namespace bench
