// A program with a source that an event changes, traces and spectra, for test_points.py.

#include <fstream>

#include <halogen/halogen.hpp>

struct Sounder {
    struct Cell {
        float u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr bool remembers_previous = true;
    static constexpr std::tuple offsets{halogen::offset(&Cell::u, {0.5, 0})};
    float hum = 0;
    HALOGEN_PARAMETERS(Sounder, hum)

    HALOGEN_FN Cell update(const auto& n) const {
        return Cell{0.25F * (n(-1, 0).u + n(1, 0).u + n(0, -1).u + n(0, 1).u) +
                    0.9F * (n(0, 0).u - n.previous().u)};
    }
};

int main(int argc, char** argv) {
    static constexpr auto u = &Sounder::Cell::u;
    const std::vector<halogen::Point> points{{12, 10}, {0.2, 3.3}, {17.6, 20}};
    std::string folder;
    halogen::Traces<float> traces;
    int rank = 0;
    const auto sound = [&](auto& sim) {
        std::vector<float> samples(std::size_t{3} * 700);
        for (std::size_t i = 0; i < samples.size(); ++i)
            samples[i] = static_cast<float>((i + sim.step()) % 11) - 5;
        sim.inject(u, points, samples, {.first_step = sim.step()});
    };
    const int status = halogen::run<Sounder>(
        argc, argv, {.size = {24, 20}, .boundary = "x=periodic,y-=antimirror"},
        {.configure = [&](const Sounder& /*model*/,
                          const halogen::RunOptions& options) { folder = options.output; },
         .start = sound,
         .events =
             [&](auto& sim) {
                 rank = sim.rank();
                 traces = sim.record(u, points);
                 sim.every(701, sound);
                 sim.every(50, [](auto& s) { s.write(u, {{5, 5}, {6, 6}}, {42}); });
                 sim.every(3, halogen::Spectra(folder + "/spectra.hdf", {0.01, 0.07},
                                               {.box = halogen::Box{{2, 4}, {20, 16}}}));
             },
         .sources =
             [](auto& sim) {
                 sim.inject(u, {{4, 15.5}}, std::vector(100'000, sim.model().hum), {.name = "hum"});
             }});
    const std::vector<float> values = traces.values();
    if (rank == 0)
        std::ofstream(folder + "/traces")
            .write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * 4);
    return status;
}
