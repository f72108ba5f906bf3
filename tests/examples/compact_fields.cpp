// Half fields and a Layer, for compact_fields_test.py.

#include <halogen/halogen.hpp>

struct Beach {
    struct Cell {
        halogen::Half wave, sand[2];
        HALOGEN_FIELDS(Cell, wave, sand)
    };
    struct Medium {
        halogen::Half slope;
        HALOGEN_FIELDS(Medium, slope)
    };
    Medium medium(const halogen::Site<2>& /*site*/) const { return {0.F}; }
    struct Monitors {
        double wave, sand, least;
        HALOGEN_FIELDS(Monitors, wave, sand, least)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    using Layers = halogen::Layer<halogen::Fields<&Cell::sand>, 3, halogen::Face::x_high,
                                  halogen::Face::y_low>;

    Cell initial(const halogen::Site<2>& /*site*/) const { return {0, {1, 2}}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const float wave = n(0, 0).wave;
        return {n.medium().slope * n(-1, 0).wave + 0.25F * n(0, 1).sand[0],
                {0.5F * n(1, 0).sand[1] + wave, n(0, 0).sand[0] + 0.1F}};
    }
    Monitors monitors(auto& sim) const {
        return {sim.sum(&Cell::wave), sim.sum(&Cell::sand), sim.min(&Cell::sand)};
    }
};

int main(int argc, char** argv) {
    return halogen::run<Beach>(argc, argv, {.size = {14, 11}, .steps = 9});
}
