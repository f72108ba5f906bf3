// A whole program, whose model has every member but those of stages.

#include <csignal>
#include <cstdint>
#include <string>
#include <vector>

#include <halogen/halogen.hpp>

struct Pond {
    struct Cell {
        double height;
        float dye[2];
        std::uint8_t age;
        HALOGEN_FIELDS(Cell, height, dye, age)
    };
    struct Medium {
        float bed;
        bool reed;
        HALOGEN_FIELDS(Medium, bed, reed)
    };
    struct Output {
        double slope[2];
        HALOGEN_FIELDS(Output, slope)
    };
    struct Monitors {
        double total, change, range[2];
        halogen::Index reeds;
        HALOGEN_FIELDS(Monitors, total, change, range, reeds)
    };
    static constexpr auto name = "pond";
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr bool remembers_previous = true;
    static constexpr int max_fused_steps = 0;

    double stiffness = 0.25, calm = 0;
    float rain_rate = 0.125F;
    int readings = 3;  // Of the gauge.
    bool windy = false;
    HALOGEN_PARAMETERS(Pond, stiffness, calm, rain_rate, readings, windy)

    halogen::Table<double> gauge{};         // From prepare.
    halogen::Table<float> tint{0.5F, 0.F};  // From configure.
    double courant = 0;

    double longest_step() const { return 1 / stiffness; }

    void prepare(const halogen::GridInfo& grid) {
        if (readings < 0) throw halogen::InputError("readings cannot be negative");
        std::vector<double> values(30);
        for (int step = 0; step < 30; ++step) values[step] = readings * grid.dt / (1 + step);
        gauge = values;
        courant = grid.dt / longest_step() / (grid.spacing.x + grid.spacing.y);
    }

    Medium medium(const halogen::Site<2>& site) const {
        return {static_cast<float>(0.5 + site.random() / 2), site.normal() > 1};
    }
    Cell initial(const halogen::Site<2, Medium>& site) const {
        const double place = site.coordinates.x * site.spacing.y - site.coordinates.y * site.dt;
        return {place / 16 + site.medium.bed * site.normal(1),
                {static_cast<float>(site.random(1)), site.medium.reed ? 1.F : 0.F},
                static_cast<std::uint8_t>(site.position.x + site.size.x * site.position.y)};
    }
    Cell initial_previous(const halogen::Site<2, Medium>& site) const {
        Cell cell = initial(site);
        cell.height *= 0.75;
        return cell;
    }

    HALOGEN_FN Cell boundary(const auto& ghost) const {
        Cell cell = ghost.inside();
        if (ghost.face() == halogen::Face::y_low)
            cell.height = ghost.medium().bed * ghost.coordinates().x / (8 + ghost.time());
        else
            cell.height *= ghost.dt() * ghost.spacing().y / (2 + ghost.axis());
        cell.dye[0] = static_cast<float>((ghost.position().x + ghost.step()) % ghost.size().y);
        return cell;
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell here = n(0, 0);
        double pull = 0;
        HALOGEN_UNROLL
        for (int side = -1; side <= 1; side += 2) {
            const halogen::Coord across{0, side};
            pull += n.medium(side, 0).bed * (n(side, 0).height - here.height);
            pull += n.medium(across).bed * (n(across).height - here.height);
        }
        const bool gauged = n.position() == n.size() - halogen::Coord{3, 2, 1};
        const double wind = n.coordinates().y * n.spacing().x / (64 + n.time());
        const double push = (gauged ? gauge[n.step()] : 0) + (windy ? wind : 0);
        const double kept = n.medium().reed ? 0.5 : 0.875;

        Cell cell = here;
        cell.height += kept * (here.height - n.previous().height) + courant * pull +
                       n.dt() * (push + rain_rate * n.normal(0));
        cell.dye[0] = (here.dye[0] + n(0, -1).dye[0] + n.previous().dye[1]) * 0.25F;
        cell.dye[1] = (n.inside(1, 0) ? n(1, 0).dye[1] : tint[n.step() % tint.size()]) * 0.75F +
                      static_cast<float>(n.random(1));
        cell.age = static_cast<std::uint8_t>(n(-1, 0).age + 1);
        return cell;
    }

    HALOGEN_FN Output output(const auto& n) const {
        return {{n(1, 0).height - n(-1, 0).height, n(0, 1).height - n(0, -1).height}};
    }

    Monitors monitors(auto& sim) const {
        const double total = sim.sum(&Cell::height), change = total - sim.value("total");
        sim.value("total") = total;
        return {total,
                change,
                {sim.min(&Output::slope), sim.max(&Cell::dye)},
                sim.count(&Medium::reed)};
    }
    bool converged(const Monitors& now) const { return now.change * now.change < calm; }
};

int main(int argc, char** argv) {
    using Simulator = halogen::Simulator<Pond>;
    double splash = 2;
    int shades = 2;
    bool interrupted = false;
    std::string ending = "goal";

    const halogen::RunOptions defaults{.size = {18, 12},
                                       .steps = 40,
                                       .until = 1000,
                                       .spacing = {0.5, 0.75},
                                       .origin = {-1, 2},
                                       .dt = 0.5,
                                       .boundary = "x=periodic,y=model",
                                       .seed = 2026,
                                       .guard = true,
                                       .snapshot_every = 0,
                                       .monitor_every = 5,
                                       .probe_every = 2,
                                       .probes = {{0.1, 2.1}, {3.5, 6.5}, {7.9, 10.9}},
                                       .probe_fields = {"height", "dye", "slope"},
                                       .snapshots = {.compression = 0},
                                       .image_every = 0,
                                       .images = {.field = "height"},
                                       .output = "out",
                                       .description = "Rain on a pond."};
    const halogen::Extras<Pond> extras{
        .flags = {{"splash", "The height of the first splash", &splash},
                  {"shades", "How many tints there are", &shades},
                  {"interrupted", "Signals itself", &interrupted},
                  {"ending", "goal or early", &ending}},
        .configure =
            [&](Pond& model, halogen::RunOptions& options) {
                if (shades < 1) throw halogen::InputError("there must be a shade");
                // A restart has only the checkpoint's table to go by.
                if (options.restarting) return;
                std::vector<float> tints(shades);
                for (int i = 0; i < shades; ++i) tints[i] = 1 / static_cast<float>(3 + i);
                model.tint = tints;
                model.rain_rate = 0.25F;
            },
        .start =
            [&](Simulator& sim) { sim.write(&Pond::Cell::height, {{4, 5}, {5, 6}}, {splash}); },
        .events =
            [&](Simulator& sim) {
                sim.every(7, [&](Simulator& s) {
                    s.value("showers") += 1;
                    s.set(&Pond::rain_rate, s.model().rain_rate * 0.75F);
                    if (ending == "early") s.stop();
                    if (interrupted && s.step() == 7) std::raise(SIGUSR1);
                });
            }};
    return halogen::run<Pond>(argc, argv, defaults, extras);
}
