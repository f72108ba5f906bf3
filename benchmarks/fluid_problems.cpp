#include "problem.hpp"

std::vector<bench::Problem> bench::fluid_problems() {
    using halogen::Half;
    return {problem<Fluid<2>, float>("d2q9-f32", 72, 8192, 4096, 0.1),
            problem<PorousFluid<float>, float, std::uint8_t, &PorousFluid<float>::Medium::solid>(
                "d3q19-f32", 153, 384, 192, 0.05),
            lone_problem<PorousFluid<Half>, Half>("d3q19-half", 77, 384, 192)};
}
