#include "problem.hpp"

std::vector<bench::Problem> bench::fluid_problems() {
    return {problem<Fluid<2>, float>("d2q9-f32", 72, 8192, 4096, 0.1),
            problem<PorousFluid, float, std::uint8_t, &PorousFluid::Medium::solid>("d3q19-f32", 153,
                                                                                   384, 192, 0.05)};
}
