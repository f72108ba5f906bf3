// A program that goes wrong in the way that --fault names, on the ranks in the mask --on.

#include <atomic>

#include <halogen/halogen.hpp>

namespace {

std::string fault;
int mask = 2;
bool throws_in_step = false, reads_too_far = false, is_impure = false;
std::atomic<int> calls = 0;

bool strikes(const std::string& place) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return fault == place && (mask >> rank & 1) != 0;
}

void fail_in(const std::string& place) {
    if (strikes(place)) throw std::runtime_error("broken in " + place);
}

struct Faulty {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<2>(1);

    int mpi_threads = 0;  // Named like a built-in flag that is newer than the release.
    HALOGEN_PARAMETERS(Faulty, mpi_threads)

    Cell initial(const halogen::Site<2>& site) const { return {site.random()}; }

    Cell update(const auto& n) const {
        if (throws_in_step && n.step() == 12) throw std::runtime_error("broken in step");
        const bool here = n.step() == 5 && n.position() == halogen::Coord{7, 3};
        if (here && reads_too_far) return n(1, 1);
        if (here && is_impure) return {1.0 * ++calls};
        return {0.5 * (n(-1, 0).u + n(0, 1).u)};
    }
};

struct FaultyOutput : halogen::detail::Recorder {
    halogen::detail::Phase phase() const override { return halogen::detail::Phase::snapshot; }
    void record(halogen::detail::RunView /*run*/) override { fail_in("output"); }
};

}  // namespace

int main(int argc, char** argv) {
    return halogen::run<Faulty>(argc, argv, {.size = {60, 40}, .steps = 100},
                                {.flags = {{"fault", "", &fault}, {"on", "", &mask}},
                                 .configure =
                                     [](auto& /*model*/, auto& /*options*/) {
                                         fail_in("configure");
                                         throws_in_step = strikes("step");
                                         reads_too_far = fault == "read";
                                         is_impure = fault == "impure";
                                     },
                                 .start =
                                     [](auto& /*sim*/) {
                                         fail_in("start");
                                         if (strikes("input"))
                                             throw halogen::InputError("broken in input");
                                     },
                                 .events =
                                     [](auto& sim) {
                                         sim.every(20, [](auto& /*sim*/) { fail_in("event"); });
                                         sim.every(20, FaultyOutput());
                                     }});
}
