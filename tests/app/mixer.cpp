// A program with every kind of state that a restart could lose.

#include <halogen/halogen.hpp>

struct Mixer {
    struct Cell {
        double u;
        std::int32_t kicks;
        HALOGEN_FIELDS(Cell, u, kicks)
    };
    struct Medium {
        float speed;
        HALOGEN_FIELDS(Medium, speed)
    };
    struct Monitors {
        double total, change, range[2];
        halogen::Index kicked;
        HALOGEN_FIELDS(Monitors, total, change, range, kicked)
    };
    static constexpr auto stencil = halogen::box<2>(1);
    static constexpr bool remembers_previous = true;

    double kick_rate = 0.01;
    double gain = 1;
    halogen::Index enough = 0;  // converged once so many cells have been kicked
    HALOGEN_PARAMETERS(Mixer, kick_rate, gain, enough)
    halogen::Table<double> wavelet{};

    Medium medium(const halogen::Site<2>& site) const {
        return {site.random() < 0.5 ? 0.2F : 0.1F};
    }
    Cell initial(const halogen::Site<2>& site) const { return {site.normal(), 0}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const double u = n(0, 0).u;
        const double curve = (n(-1, 0).u + n(1, 0).u) + (n(0, -1).u + n(0, 1).u) - 4 * u;
        const bool kicked = n.random() < kick_rate;
        const double kick = kicked ? gain * wavelet[n.step() % 3] * n.dt() : 0;
        return {u + 0.9 * (u - n.previous().u) + n.medium().speed * curve + kick +
                    0.001 * (n(1, -1).u - u),
                n(0, 0).kicks + (kicked ? 1 : 0)};
    }

    Monitors monitors(auto& sim) const {
        const double total = sim.sum(&Cell::u);
        return {total,
                total - std::exchange(sim.value("total"), total),
                {sim.min(&Cell::u), sim.max(&Cell::u)},
                sim.count(&Cell::kicks)};
    }
    bool converged(const Monitors& now) const { return enough > 0 && now.kicked >= enough; }
};

int main(int argc, char** argv) {
    std::string shape = "ramp";
    int stop_at = 0;
    bool doubled = false;
    return halogen::run<Mixer>(
        argc, argv,
        {.size = {31, 23},
         .until = 50,
         .boundary = "x=periodic,y=mirror",
         .monitor_every = 10,
         .description = "Mixes."},
        {.flags = {{"shape", "Of the wavelet: ramp or flat", &shape},
                   {"stop_at", "A step at which an event ends the run", &stop_at},
                   {"doubled", "Doubles the gain", &doubled}},
         .configure =
             [&](Mixer& model, halogen::RunOptions& options) {
                 if (shape != "ramp" && shape != "flat")
                     throw halogen::InputError("there is no shape " + shape);
                 model.wavelet = shape == "ramp" ? halogen::Table<double>{-1, 0.25, 0.75}
                                                 : halogen::Table<double>{1, 1, 1};
                 if (doubled) model.gain = 2;
                 options.spacing = {0.5};
                 options.probes = {{1.25, 2.25}};
             },
         .start = [](auto& sim) { sim.write(&Mixer::Cell::u, {{3, 4}, {4, 5}}, {100.0}); },
         .events =
             [&](auto& sim) {
                 sim.every(7, [](auto& s) {
                     // A new dt needs a new previous level, so the motion starts from rest.
                     s.copy(s.previous(&Mixer::Cell::u), s, &Mixer::Cell::u);
                     s.copy(s.previous(&Mixer::Cell::kicks), s, &Mixer::Cell::kicks);
                     s.set_dt(1 + 1 / ++s.value("changes of dt"));
                 });
                 if (stop_at > 0)
                     sim.every(stop_at, [](auto& s) {
                         if (s.rank() == 0) s.stop();
                     });
             }});
}
