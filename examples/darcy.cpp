// Steady groundwater flow: -div(conductivity grad head) = recharge. By default, water seeps from
// one river to another through rock whose conductivity is log-normal.
//
//   darcy --init conductivity=rock.npy --init recharge=wells.npy --boundary x=fixed:10

#include <halogen/halogen.hpp>

struct Darcy {
    struct Cell {
        double head;
        HALOGEN_FIELDS(Cell, head)
    };
    struct Medium {
        double conductivity, recharge;  // A conductivity of 0 is a wall.
        HALOGEN_FIELDS(Medium, conductivity, recharge)
    };
    struct Monitors {
        int iterations;
        double residual;
        HALOGEN_FIELDS(Monitors, iterations, residual)
    };
    static constexpr auto stencil = halogen::star<3>(0);
    static constexpr int max_fused_steps = 0;

    double tolerance = 1e-10, roughness = 1.5, pumping = 0;
    HALOGEN_PARAMETERS(Darcy, tolerance, roughness, pumping)
    static constexpr std::tuple help{
        halogen::parameter(&Darcy::tolerance, "Of the relative residual").above(0).below(1),
        halogen::parameter(&Darcy::roughness, "The deviation of the conductivity's logarithm")
            .at_least(0)
            .at_most(10),
        halogen::parameter(&Darcy::pumping,
                           "The volume that a well in the middle takes in a unit of time")};

    // The logarithm is a sum of waves in directions that follow no pattern.
    Medium medium(const halogen::Site<3>& site) const {
        using halogen::math::sin;
        constexpr int waves = 12;
        double sum = 0;
        for (int k = 1; k <= waves; ++k) {
            double phase = k * k;
            for (int axis = 0; axis < 3; ++axis)
                phase +=
                    20 * sin(k * k * (axis + 1.7)) * (site.position[axis] + 0.5) / site.size[axis];
            sum += sin(phase);
        }
        const halogen::Coord well{site.size.x / 2, site.size.y / 2, site.size.z / 2};
        const double volume = site.spacing.x * site.spacing.y * site.spacing.z;
        return {halogen::math::exp(roughness * sum * std::sqrt(2.0 / waves)),
                site.position == well ? -pumping / volume : 0};
    }

    HALOGEN_FN Cell update(const auto& n) const { return n(0, 0, 0); }

    Monitors monitors(auto& sim) const {
        return {static_cast<int>(sim.value("iterations")), sim.value("residual")};
    }
};

int main(int argc, char** argv) {
    const auto solve = [](halogen::Simulator<Darcy>& sim) {
        const halogen::Poisson poisson(
            {.tolerance = sim.model().tolerance, .max_iterations = 1000});
        const auto [iterations, residual] = poisson.solve(
            sim, &Darcy::Cell::head, &Darcy::Medium::recharge, 0, &Darcy::Medium::conductivity);
        sim.value("iterations") = iterations;
        sim.value("residual") = residual;
    };
    return halogen::run<Darcy>(
        argc, argv,
        {.size = {128, 128, 32},
         .steps = 0,
         .boundary = "mirror,x-=fixed:1,x+=fixed:0",
         .description = "Steady groundwater flow. A fixed head is held on the face."},
        {.start = solve});
}
