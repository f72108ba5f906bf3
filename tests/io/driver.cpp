// A program that uses a simulator and recorders directly, for the Python tests:
// io_driver NAME=VALUE..., with the names that are asked for below.

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <map>
#include <sstream>

#include <sys/syscall.h>
#include <unistd.h>

#include <halogen/app/job/restart.hpp>
#include <halogen/comm/mpi/environment.hpp>
#include <halogen/core/error.hpp>
#include <halogen/io/recorders/checkpoints.hpp>
#include <halogen/io/recorders/probes.hpp>
#include <halogen/io/recorders/snapshots.hpp>
#include <halogen/io/writer/output_buffer.hpp>

#include "runs.hpp"

namespace {

using namespace halogen;

std::atomic<bool> lose_a_write = false;

class Arguments {
public:
    Arguments(int argc, char** argv) {
        for (const std::string text : std::span(argv + 1, argc - 1))
            values_[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
    }

    bool has(const std::string& name) const { return values_.contains(name); }
    int number(const std::string& name) const { return coord(name).x; }
    /// From "5x4x3".
    Coord coord(const std::string& name, Coord value = {}) const {
        char times = 0;
        if (has(name))
            std::istringstream(values_.at(name)) >> value.x >> times >> value.y >> times >> value.z;
        return value;
    }

private:
    std::map<std::string, std::string> values_;
};

void simulate(const Arguments& arguments) {
    const Options options{.size = arguments.coord("size"),
                          .spacing = {0.5, 2, 3},
                          .origin = {-1, 10, 100},
                          .dt = 0.25,
                          .threads = 1,
                          .ranks = arguments.coord("ranks")};
    const int dims = options.size.z > 0 ? 3 : options.size.y > 0 ? 2 : 1;
    const auto run = arguments.has("pond") ? io_test::pond(options) : io_test::ramp(dims, options);
    const int rank = run->simulation().communicator().rank();
    if (arguments.has("slab")) detail::output_switches().slab_bytes = arguments.number("slab");
    lose_a_write = arguments.has("lose-a-write");
    restart(run->simulation(), "out");

    SnapshotOptions selection{.stride = arguments.coord("stride", {1}),
                              .compression = arguments.number("compression")};
    if (arguments.has("low")) selection.box = Box{arguments.coord("low"), arguments.coord("high")};
    if (const int n = arguments.number("snapshots")) run->every(n, Snapshots("out", selection));
    if (const int n = arguments.number("checkpoints"))
        run->every(n, Checkpoints("out", {arguments.coord("keep", {2}).x}));
    if (const int n = arguments.number("probes"))
        run->every(n, Probes("out", {{0.2, 13, 104}, {-0.9, 17, 101}}));
    if (const int n = arguments.number("throw"))
        run->call_every(n, [rank] {
            if (rank == 1) throw Error("rank 1 fails alone");
        });
    if (const int n = arguments.number("pause"))
        run->call_every(n, [rank] {
            if (rank != 0) return;
            std::puts("paused");
            std::fflush(stdout);
            std::getchar();
        });
    run->run_to(arguments.number("steps"));
}

}  // namespace

/// Stands in for the C library's. As in Linux, a lost write fails one sync and no later one.
extern "C" int fdatasync(int descriptor) {
    if (!lose_a_write.exchange(false)) return static_cast<int>(syscall(SYS_fdatasync, descriptor));
    errno = EIO;
    return -1;
}

int main(int argc, char** argv) {
    const Arguments arguments(argc, argv);
    try {
        if (arguments.has("no-threads")) MPI_Init(&argc, &argv);
        const Environment mpi(argc, argv);
        simulate(arguments);
        if (arguments.has("no-threads")) {
            std::printf("threads: %d\n", static_cast<int>(detail::mpi_allows_threads()));
            MPI_Finalize();
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
