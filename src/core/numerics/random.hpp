#pragma once

// Random numbers as a function of where and when they are drawn, by Philox4x32-10: Salmon, Moraes,
// Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (SC11), and their Random123.
// docs/files.md gives the layout of the key and the counter, which checkpoints depend on.

#include <cmath>
#include <cstdint>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/core/numerics/math.hpp>

namespace halogen::detail {

struct RandomKey {
    std::uint64_t seed;
    Index step;
    int stage;
    Index cell;  ///< The index in the whole grid, x fastest.
};

/// The stages of draws that are made outside a step.
inline constexpr int initial_stage = 255, medium_stage = 254, tracer_stage = 253;

struct PhiloxBlock {
    std::uint32_t w0, w1, w2, w3;
};

HALOGEN_FN PhiloxBlock philox(PhiloxBlock c, std::uint32_t key0, std::uint32_t key1) {
    HALOGEN_UNROLL
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t a = std::uint64_t{0xD2511F53} * c.w0;
        const std::uint64_t b = std::uint64_t{0xCD9E8D57} * c.w2;
        c = {static_cast<std::uint32_t>(b >> 32) ^ c.w1 ^ key0, static_cast<std::uint32_t>(b),
             static_cast<std::uint32_t>(a >> 32) ^ c.w3 ^ key1, static_cast<std::uint32_t>(a)};
        key0 += 0x9E3779B9;
        key1 += 0xBB67AE85;
    }
    return c;
}

HALOGEN_FN PhiloxBlock random_block(const RandomKey& key, std::uint32_t kind, int draw) {
    using Word = std::uint32_t;
    const auto cell = static_cast<std::uint64_t>(key.cell);
    const auto step = static_cast<std::uint64_t>(key.step);
    return philox({Word(cell), (Word(cell >> 32) & 0xFFFF) | Word(key.stage) << 16 | kind << 24,
                   Word(step), (Word(step >> 32) & 0xFFFF) | Word(draw) >> 1 << 16},
                  Word(key.seed), Word(key.seed >> 32));
}

/// By way of int, since AVX2 cannot convert wider integers.
HALOGEN_FN double unit_interval(std::uint32_t high, std::uint32_t low) {
    return static_cast<int>(high >> 5) * 0x1p-27 + static_cast<int>(low >> 6) * 0x1p-53;
}

/// In [0, 1). `draw` is below 2^17.
HALOGEN_FN double uniform(const RandomKey& key, int draw) {
    const PhiloxBlock block = random_block(key, 0, draw);
    const bool odd = (draw & 1) != 0;
    return unit_interval(odd ? block.w2 : block.w0, odd ? block.w3 : block.w1);
}

/// Of mean 0 and variance 1, and independent of the uniform draws.
HALOGEN_FN double normal(const RandomKey& key, int draw) {
    const PhiloxBlock block = random_block(key, 1, draw);
    const double radius = std::sqrt(-2 * math::log(1 - unit_interval(block.w0, block.w1)));
    const double angle = 2 * math::pi * unit_interval(block.w2, block.w3);
    return radius * Elementary<double>::turned_sine(angle, draw & 1);
}

}  // namespace halogen::detail
