#include "problem.hpp"

std::vector<bench::Problem> bench::heat_problems() {
    return {problem<Heat<double, 2>, double>("heat2d-f64", 16, 16384, 8192),
            problem<Heat<float, 2>, float>("heat2d-f32", 8, 16384, 8192),
            problem<Heat<double, 3>, double>("heat3d-f64", 16, 768, 384),
            problem<Heat<float, 3>, float>("heat3d-f32", 8, 768, 384)};
}
