// The Ising magnet on a square lattice, with J = k = 1, by Metropolis's method. A step visits the
// red squares of a chessboard and then the black, so that no two neighbours flip at once. The
// random numbers depend on the seed, the step and the place: any machine gives the same spins.
//
//   ising --temperature 2.27 --size 2048x2048 --seed 7

#include <halogen/halogen.hpp>

struct Ising {
    struct Cell {
        std::int8_t spin;
        HALOGEN_FIELDS(Cell, spin)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr int stages = 2;
    static constexpr int max_fused_steps = 1;  // Drawing numbers is the cost here, not memory.

    double temperature = 2;
    HALOGEN_PARAMETERS(Ising, temperature)
    static constexpr std::tuple help{
        halogen::parameter(&Ising::temperature, "The critical one is 2.269").above(0)};

    double chance_of_4 = 0, chance_of_8 = 0;  // Of a flip that costs so much energy.

    void prepare(const halogen::GridInfo& grid) {
        if (grid.size.x % 2 != 0 || grid.size.y % 2 != 0)
            throw halogen::InputError("the size must be even, for the chessboard to wrap around");
        chance_of_4 = halogen::math::exp(-4 / temperature);
        chance_of_8 = halogen::math::exp(-8 / temperature);
    }

    Cell initial(const halogen::Site<2>& /*site*/) const { return {1}; }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        const std::int8_t spin = n(0, 0).spin;
        const int cost = 2 * spin * (n(-1, 0).spin + n(1, 0).spin + n(0, -1).spin + n(0, 1).spin);
        const double luck = n.random();
        const int affordable = luck < chance_of_8 ? 8 : luck < chance_of_4 ? 4 : 0;
        const int flipped = cost <= affordable ? -spin : spin;
        const int colour = (n.position().x + n.position().y) & 1;
        return {static_cast<std::int8_t>(colour == stage ? flipped : spin)};
    }

    struct Bonds {
        HALOGEN_FN double operator()(const auto& n) const {
            return -n(0, 0).spin * (n(1, 0).spin + n(0, 1).spin);
        }
    };
    struct Monitors {
        double energy, magnetisation;  // For each spin.
        HALOGEN_FIELDS(Monitors, energy, magnetisation)
    };
    Monitors monitors(auto& sim) const {
        const auto spins = static_cast<double>(sim.grid().box().count());
        const double energy = sim.sum(Bonds{});
        return {energy / spins, sim.sum(&Cell::spin) / spins};
    }
};

int main(int argc, char** argv) {
    return halogen::run<Ising>(argc, argv,
                               {.size = {256, 256},
                                .steps = 2000,
                                .boundary = "periodic",
                                .description = "The Ising magnet, by Metropolis's method."});
}
