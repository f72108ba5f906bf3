// Heat spreads from the left half of a block.

#include <halogen/halogen.hpp>

struct Heat3D {
    struct Cell {
        double temperature;
        HALOGEN_FIELDS(Cell, temperature)
    };
    static constexpr auto stencil = halogen::star<3>(1);

    double alpha = 0.1;
    HALOGEN_PARAMETERS(Heat3D, alpha)
    static constexpr std::tuple help{
        halogen::parameter(&Heat3D::alpha, "The diffusion number; stable up to 1/6")};

    Cell initial(const halogen::Site<3>& site) const {
        return {site.position.x < site.size.x / 2 ? 100.0 : 0.0};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const double t = n(0, 0, 0).temperature;
        const double around = (n(-1, 0, 0).temperature + n(1, 0, 0).temperature) +
                              (n(0, -1, 0).temperature + n(0, 1, 0).temperature) +
                              (n(0, 0, -1).temperature + n(0, 0, 1).temperature);
        return {t + alpha * (around - 6 * t)};
    }
};

int main(int argc, char** argv) {
    return halogen::run<Heat3D>(argc, argv, {.size = {128, 128, 128}, .steps = 500});
}
