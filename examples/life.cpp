// Conway's Game of Life, and every other rule that counts eight neighbours.
//
//   life --pattern gosper-gun.rle --steps 300
//   life --rule B36/S23 --size 4096x4096

#include <halogen/halogen.hpp>

#include "life_pattern.hpp"

struct Life {
    struct Cell {
        std::uint8_t alive;
        HALOGEN_FIELDS(Cell, alive)
    };
    static constexpr auto stencil = halogen::box<2>(1);

    // As parameters, the rule is saved in checkpoints.
    std::uint16_t birth = 0b1000;
    std::uint16_t survival = 0b1100;
    double density = 0.3;
    HALOGEN_PARAMETERS(Life, birth, survival, density)
    static constexpr std::tuple help{
        halogen::parameter(&Life::birth, "Bit k is for k live neighbours; see --rule"),
        halogen::parameter(&Life::survival, "Likewise"),
        halogen::parameter(&Life::density, "Of the random start")};

    Cell initial(const halogen::Site<2>& site) const { return {site.random() < density}; }

    HALOGEN_FN Cell update(const auto& n) const {
        // Columns first: cells side by side share them.
        const auto column = [&](int x) { return n(x, -1).alive + n(x, 0).alive + n(x, 1).alive; };
        const int alive = n(0, 0).alive;
        const int neighbours = column(-1) + column(0) + column(1) - alive;
        const unsigned rule = alive != 0 ? survival : birth;
        return {static_cast<std::uint8_t>(rule >> (neighbours & 15) & 1)};
    }

    struct Monitors {
        halogen::Index population;
        HALOGEN_FIELDS(Monitors, population)
    };
    Monitors monitors(auto& sim) const { return Monitors{sim.count(&Cell::alive)}; }
};

int main(int argc, char** argv) {
    std::string file, rule_text;
    life::Pattern pattern;

    const auto configure = [&](Life& model, halogen::RunOptions& options) {
        if (!file.empty() && !options.restarting) {
            pattern = life::read_pattern(file);
            model.density = 0;
        }
        if (rule_text.empty() && pattern.rule.empty()) return;
        const life::Rule rule = life::parse_rule(rule_text.empty() ? pattern.rule : rule_text);
        model.birth = rule.birth;
        model.survival = rule.survival;
        if (rule.size.x > 0) options.size = rule.size;
        if (!rule.periodic) options.boundary = "fixed:0";
    };
    const auto start = [&](halogen::Simulator<Life>& sim) {
        for (const life::Row& row : pattern.centred_in(sim.grid().size))
            sim.write(&Life::Cell::alive, row.box, row.alive);
        if (sim.max(&Life::Cell::alive) > 1) throw halogen::InputError("alive must be 0 or 1");
    };

    return halogen::run<Life>(
        argc, argv,
        {.size = {1024, 1024},
         .steps = 1000,
         .boundary = "periodic",
         .description = "The Game of Life, from a pattern file or a random start. --rule sets the "
                        "bit masks --birth and --survival."},
        {.flags = {{"pattern", "An RLE or .cells file, centred, its first row at the top", &file},
                   {"rule", "Such as B36/S23; else the pattern's, or B3/S23", &rule_text}},
         .configure = configure,
         .start = start});
}
