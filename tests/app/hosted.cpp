// A program that does more than call `run`, in the ways that the variable HOST lists.

#include <cstdio>
#include <cstdlib>

#include <halogen/halogen.hpp>

struct Wire {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    struct Medium {
        double stiffness, mass;
        HALOGEN_FIELDS(Medium, stiffness, mass)
    };
    static constexpr auto stencil = halogen::star<1>(1);
    static constexpr bool remembers_previous = true;

    double tension = 1, damping = 0;
    HALOGEN_PARAMETERS(Wire, tension, damping)
    halogen::Table<float> unused[6]{};  // Such a member can crash g++ 12.

    // Only the last cell, so that only the last rank sees it.
    Medium medium(const halogen::Site<1>& site) const {
        return {site.position.x == site.size.x - 1 ? tension : 1, 1};
    }
    Cell initial(const halogen::Site<1>& site) const { return {site.random()}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const double u = n(0).u, courant = n.dt() / n.spacing().x;
        const double pull = n.medium().stiffness / n.medium().mass * (n(-1).u - 2 * u + n(1).u);
        return Cell{u + (1 - damping) * (u - n.previous().u) + courant * courant * pull};
    }
};

namespace {

bool does(const char* what) {
    const char* list = std::getenv("HOST");
    return list != nullptr && std::string_view(list).find(what) != std::string_view::npos;
}

void say(const std::string& line) {
    std::puts(line.c_str());
    std::fflush(stdout);
}

void tell_of_inner(const char* place, int threads = 0) {
    halogen::Simulator inner(Wire{}, {.size = {16}, .threads = threads});
    const int taken = static_cast<halogen::detail::Simulation&>(inner).info().threads;
    say(place + (": " + std::to_string(taken)));
}

/// Says that it waits, and does so until it is sent a line.
void wait_for_line(const char* place) {
    say(place);
    for (int c = 0; c != '\n' && c != EOF;) c = std::getchar();
}

}  // namespace

int main(int argc, char** argv) {
    if (does("slow_exit")) std::atexit([] { wait_for_line("exiting"); });
    std::optional<halogen::Environment> mpi;
    if (does("starts_mpi")) mpi.emplace(argc, argv, MPI_THREAD_FUNNELED);

    double courant = 0.5;
    std::string own = "none";
    halogen::Extras<Wire> extras{.flags = {{"courant", "", &courant}}};
    if (does("own_flag")) extras.flags.emplace_back("mpi_threads", "The program's own", &own);
    if (does("derives_dt"))
        extras.configure = [&](Wire& model, halogen::RunOptions& options) {
            options.dt = courant * options.spacing.x / model.tension;
        };
    if (does("nests")) {
        extras.configure = [](auto& /*model*/, auto& /*options*/) { tell_of_inner("configure"); };
        extras.events = [](auto& sim) {
            sim.every(10, [](auto& /*sim*/) {
                tell_of_inner("event");
                tell_of_inner("chosen", 2);
            });
        };
    }
    if (does("warm_start")) extras.start = [](auto& sim) { halogen::restart(sim, "warm"); };
    if (does("limits_dt"))
        extras.events = [&](auto& sim) {
            sim.every(1, [&](auto& s) { s.set_dt(courant + 0 * s.norm_max(&Wire::Cell::u)); });
        };

    const halogen::RunOptions defaults{.size = {40}, .steps = 10, .dt = 0.5};
    int status = halogen::run<Wire>(argc, argv, defaults, extras);
    if (does("own_flag")) say("own: " + own);
    if (does("nests") && mpi) tell_of_inner("after");
    if (does("runs_again")) {
        wait_for_line("between");
        status = halogen::run<Wire>(argc, argv,
                                    {.size = {40}, .steps = 1'000'000'000'000, .dt = 0.5}, extras);
    }
    if (does("goes_on")) wait_for_line("going on");
    return status;
}
