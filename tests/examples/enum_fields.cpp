// Enums in every kind of field, for enum_fields_test.py.

#include <halogen/halogen.hpp>

struct Spins {
    enum class Spin : std::int8_t { down = -1, none, up };
    enum Site : std::uint16_t { plain, flipping = 300 };
    enum class Sign : bool { negative, positive };

    struct Cell {
        Spin spin[2];
        HALOGEN_FIELDS(Cell, spin)
    };
    struct Medium {
        Site site;
        HALOGEN_FIELDS(Medium, site)
    };
    struct Output {
        Sign sign;
        HALOGEN_FIELDS(Output, sign)
    };
    struct Monitors {
        Spin least;
        double total;
        HALOGEN_FIELDS(Monitors, least, total)
    };
    struct Second {
        HALOGEN_FN Spin operator()(const auto& n) const { return n(0).spin[1]; }
    };
    static constexpr auto stencil = halogen::star<1>(1);

    Cell initial(const halogen::Site<1>&) const { return {{Spin::up, Spin::down}}; }

    /// The first spin moves right, and the second keeps the last one that was here.
    HALOGEN_FN Cell update(const auto& n) const {
        const Spin come = n(-1).spin[0], flipped = come == Spin::up ? Spin::down : Spin::up;
        return {{n.medium().site == flipping ? flipped : come, n(0).spin[0]}};
    }
    HALOGEN_FN Output output(const auto& n) const { return Output{Sign{n(0).spin[0] == Spin::up}}; }
    Monitors monitors(auto& sim) const {
        return {static_cast<Spin>(static_cast<int>(sim.min(&Cell::spin))), sim.sum(Second{})};
    }
};

int main(int argc, char** argv) {
    return halogen::run<Spins>(argc, argv, {.size = {12}, .steps = 7, .boundary = "fixed:-1"});
}
