// Sources, sums, layers and a self-chosen time step. `compatibility_marsh library` prints the
// results of a simulator of its own; otherwise it is a whole program.

#include <cstdio>

#include <halogen/halogen.hpp>

#include "check.hpp"

struct Marsh {
    struct Cell {
        double level, flux, head;
        halogen::Half trace;
        float lost;
        HALOGEN_FIELDS(Cell, level, flux, head, trace, lost)
    };
    struct Medium {
        double rain, soil;
        HALOGEN_FIELDS(Medium, rain, soil)
    };
    struct Monitors {
        double corner;
        HALOGEN_FIELDS(Monitors, corner)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr int stages = 2;
    using Scratch = halogen::Fields<&Cell::flux>;
    using Writes =
        halogen::Stages<Scratch, halogen::Fields<&Cell::level, &Cell::trace, &Cell::lost>>;
    using Layers = halogen::Layer<halogen::Fields<&Cell::lost>, 2, halogen::Face::x_high>;
    static constexpr std::tuple reads{halogen::read(&Cell::level, {{0, 0}}),
                                      halogen::read(&Cell::flux, {{-1, 0}, {0, 0}}).stage(1),
                                      halogen::read(&Cell::lost, {{0, 0}}).stage(1).component(0),
                                      halogen::read(&Medium::rain, stencil)};

    double courant = 0.4;
    HALOGEN_PARAMETERS(Marsh, courant)
    static constexpr std::tuple help{
        halogen::parameter(&Marsh::courant, "Of the flow").above(0).at_most(1)};

    Cell initial(const halogen::Site<2>& site) const { return {1 + site.random(), 0, 0, 0.F, 0}; }
    HALOGEN_FN double stable_dt(const auto& n) const {
        return courant / (1 + std::abs(n(0, 0).level));
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell cell = n(0, 0);
        if constexpr (stage == 0) {
            cell.flux = cell.level * cell.level / 2;
        } else {
            cell.level += n.dt() * (n(-1, 0).flux - cell.flux + n.medium().rain);
            cell.trace = static_cast<float>(cell.level);
            cell.lost += n.has(&Cell::lost) ? static_cast<float>(cell.flux) : 0;
        }
        return cell;
    }

    Monitors monitors(auto& sim) const { return {sim.sum(&Cell::level, {{0, 0}, {2, 3}})}; }
};

struct Drum {
    using Lattice = halogen::lattice::D2Q9;
    struct Cell {
        double u;
        float f[Lattice::size];
        HALOGEN_FIELDS(Cell, u, f)
    };
    static constexpr auto stencil = Lattice::stencil;
    static constexpr bool remembers_previous = true;
    static constexpr std::tuple reads{Lattice::reads(&Cell::f), halogen::read(&Cell::u, stencil)};

    HALOGEN_FN Cell update(const auto& n) const {
        constexpr auto w = halogen::stencil_weights<double, 2>(halogen::Difference::second);
        const double bend =
            2 * w[0] * n(0, 0).u + w[1] * (n(-1, 0).u + n(1, 0).u + n(0, -1).u + n(0, 1).u);
        Cell cell{2 * n(0, 0).u - n.previous().u + bend / 4, {}};
        for (int i = 0; i < Lattice::size; ++i)
            cell.f[i] =
                n(Lattice::direction(Lattice::opposite(i))).f[i] + Lattice::weight<float>(i);
        return cell;
    }

    struct Slope {
        double scale;
        HALOGEN_FN double operator()(const auto& n) const { return scale * n.position().x; }
    };
};

template <class T>
void print(const halogen::Simulator<Drum>& sim, const char* name, const std::vector<T>& values) {
    double weighted = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
        weighted += static_cast<double>(i + 1) * std::real(values[i]);
    if (sim.rank() == 0) std::printf("result %s %zu %a\n", name, values.size(), weighted);
}

void use_library() {
    using namespace halogen;
    static_assert(lattice::D3Q19::rest == 18 && lattice::D3Q27::dims == 3 &&
                  Transport::peer != Transport::nccl);
    static_assert(stencil_weights<float, 4>(Difference::staggered)[1] == 1.125F &&
                  stencil_weights<double, 2>(Difference::first)[1] == 0.5);
    constexpr auto u = &Drum::Cell::u;
    Simulator sim(
        Drum{},
        {.size = {14, 11}, .boundary = "antimirror", .backend = Backend::cpu, .device = -1});
    const Box all = sim.grid().box();
    load(sim, "u", "records.npy", LoadOptions{-1, Box{{1, 0}, {13, 9}}, "nearest", 1});
    sim.assign(sim.previous(u), Drum::Slope{0.01});
    sim.inject(u, {{3.3, 4.1}}, {1, -2, 1}, SourceOptions{Interpolation::sinc, 2, "tap"});
    const SavedState saved = sim.save();
    sim.run_to(5);
    sim.restore(saved);
    CHECK(saved.step() == 0 && saved.bytes() > 0 && sim.space() == Space::host);

    const Traces<double> traces =
        sim.record(u, {{7, 7}, {0.2, 9}}, RecordOptions{Interpolation::linear});
    const Averages averages("", AveragesOptions{{"u"}, Box{{2, 2}, {9, 5}}, {{"u", "f[3]"}}, 3});
    const Spectra spectra("", {0.1, 0.2}, SpectraOptions{{"u"}, Box{{0, 5}, {14, 6}}});
    sim.every(1, averages);
    sim.every(2, spectra);
    sim.every(3, Probes("drum", {{2.2, 3.3}}, ProbeOptions{{"u"}, Interpolation::sinc, {"rim"}}));
    sim.run_to(12);
    CHECK(traces.first_step() == 0);
    print(sim, "traces", traces.values());
    print(sim, "mean", averages.mean("u"));
    print(sim, "variance", averages.variance("u"));
    print(sim, "product", averages.product("u", "f[3]"));
    print(sim, "covariance", averages.covariance("u", "f[3]"));
    print(sim, "spectra", spectra.values("u"));
    print(sim, "previous", sim.read(sim.previous(u), all));
    print(sim, "along", sim.norm2(u, Along{false, true, false, Box{{1, 1}, {9, 9}}}));
    print(sim, "f", sim.read(&Drum::Cell::f, all));

    Simulator other(Drum{}, {.size = {14, 11}, .backend = Backend::cpu});
    const PoissonResult result =
        Poisson(PoissonOptions{"x=fixed:2,y=mirror", 1e-12, 50}).solve(other, u, 6, 3, 1);
    CHECK(result.iterations > 0 && result.residual < 1e-12 && other.min(u) > 2 - 1e-10 &&
          other.max(u) < 2 + 1e-10);
    other.reset();
    other.view<Space::host>(u)(0, 0) = 1;
    CHECK(other.read(u, all)[0] == 1 && !other.owned().empty());
}

int main(int argc, char** argv) try {
    if (argc > 1 && std::string(argv[1]) == "library") {
        const halogen::Environment mpi(argc, argv);
        use_library();
        return 0;
    }
    const auto events = [](halogen::Simulator<Marsh>& sim) {
        sim.every(1, halogen::Averages("means.hdf", {.fields = {"level"}}));
        sim.every(1, halogen::Spectra("spectra.hdf", {0.3}, {.fields = {"level"}}));
    };
    const auto sources = [](halogen::Simulator<Marsh>& sim) {
        sim.inject(&Marsh::Cell::level, {{4.4, 5.5}}, std::vector(30, 0.01));
    };
    return halogen::run<Marsh>(argc, argv,
                               {.until = 4,
                                .boundary = "periodic,x=mirror",
                                .probe_interpolation = halogen::Interpolation::linear,
                                .snapshot_interval = 2,
                                .monitor_interval = 1,
                                .probe_interval = 1,
                                .image_interval = 4},
                               {.events = events, .sources = sources});
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
