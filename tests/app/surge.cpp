// A program with self-chosen time steps, a source, spectra and averages, for test_kills.py.

#include <halogen/halogen.hpp>

struct Surge {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<2>(1);

    Cell initial(const halogen::Site<2>& site) const { return {1 + site.random()}; }

    HALOGEN_FN double stable_dt(const auto& n) const { return 0.4 / n(0, 0).u; }
    HALOGEN_FN Cell update(const auto& n) const {
        const double u = n(0, 0).u, left = n(-1, 0).u;
        return {u + n.dt() * ((left * left - u * u) / 2 + 0.1 * (n(0, 1).u - u) + 0.01 * (1 - u))};
    }
};

int main(int argc, char** argv) {
    std::string folder;
    return halogen::run<Surge>(
        argc, argv, {.size = {24, 20}, .boundary = "periodic"},
        {.configure = [&](const Surge& /*model*/,
                          const halogen::RunOptions& options) { folder = options.output; },
         .events =
             [&](auto& sim) {
                 const halogen::Box box{{2, 4}, {20, 16}};
                 sim.every(3, halogen::Spectra(folder + "/spectra.hdf", {0.05, 0.2}, {.box = box}));
                 sim.every(2, halogen::Averages(folder + "/means.hdf", {.products = {{"u", "u"}}}));
                 sim.every(halogen::Time{2.5},
                           halogen::Averages(folder + "/coarse_means.hdf", {.first_time = 3}));
             },
         .sources =
             [](auto& sim) {
                 std::vector<double> samples(20'000);
                 for (std::size_t i = 0; i < samples.size(); ++i)
                     samples[i] = 0.02 * static_cast<double>(i % 7);
                 sim.inject(&Surge::Cell::u, {{4.5, 7.5}}, samples);
             }});
}
