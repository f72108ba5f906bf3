// Heat spreads from the left half of a plate.

#include <halogen/halogen.hpp>

struct Heat {
    struct Cell {
        double temperature;
        HALOGEN_FIELDS(Cell, temperature)
    };
    static constexpr auto stencil = halogen::star<2>(1);  // 2-D, radius 1; or box<2>(1)

    double alpha = 0.2;
    HALOGEN_PARAMETERS(Heat, alpha)  // gives --alpha, and is saved with every snapshot
    static constexpr std::tuple help{
        halogen::parameter(&Heat::alpha, "The diffusion number; stable up to 0.25")};

    Cell initial(const halogen::Site<2>& site) const {
        return {site.position.x < site.size.x / 2 ? 100.0 : 0.0};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const double t = n(0, 0).temperature;
        const double around = (n(-1, 0).temperature + n(1, 0).temperature) +
                              (n(0, -1).temperature + n(0, 1).temperature);
        return {t + alpha * (around - 4 * t)};
    }
};

int main(int argc, char** argv) {
    return halogen::run<Heat>(argc, argv, {.size = {1024, 1024}, .steps = 1000});
}
