#include "problem.hpp"

std::vector<bench::Problem> bench::other_problems() {
    return {
        problem<NinePoint, double>("box9-f64", 16, 16384, 8192),
        problem<GrayScott, float>("gray-scott-f32", 16, 16384, 8192),
        problem<TwentySevenPoint, double>("box27-f64", 16, 768, 384),
        problem<Life, std::uint8_t>("life", 2, 32768, 16384),
        problem<Acoustic, float, float, &Acoustic::Medium::courant2>("acoustic-f32", 16, 768, 384)};
}
