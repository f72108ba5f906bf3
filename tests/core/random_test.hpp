#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include <cxxtest/TestSuite.h>

#include <halogen/core/numerics/random.hpp>

#include "vector_loops.hpp"

class RandomTest : public CxxTest::TestSuite {
    using Words = std::array<std::uint32_t, 4>;

    static Words philox(Words c, std::uint32_t key0, std::uint32_t key1) {
        return std::bit_cast<Words>(halogen::detail::philox({c[0], c[1], c[2], c[3]}, key0, key1));
    }

public:
    // The known answers of Random123 (D. E. Shaw Research, BSD-3-Clause).
    void test_known_answers() {
        TS_ASSERT(philox({}, 0, 0) == (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
        TS_ASSERT(philox({~0U, ~0U, ~0U, ~0U}, ~0U, ~0U) ==
                  (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
        TS_ASSERT(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0xa4093822,
                         0x299f31d0) == (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
    }

    void test_the_counter_has_the_documented_layout() {
        using namespace halogen::detail;
        const RandomKey key{0x1122334455667788, 0xA1A2A3A4A5A6, 0xFE, 0xC1C2C3C4C5C6};
        const auto unit = [](std::uint64_t high, std::uint64_t low) {
            return std::ldexp(static_cast<double>(high >> 5 << 26 | low >> 6), -53);
        };
        const Words u =
            philox({0xC3C4C5C6, 0x00FEC1C2, 0xA3A4A5A6, 0x0003A1A2}, 0x55667788, 0x11223344);
        TS_ASSERT_EQUALS(uniform(key, 6), unit(u[0], u[1]));
        TS_ASSERT_EQUALS(uniform(key, 7), unit(u[2], u[3]));
        const Words n =
            philox({0xC3C4C5C6, 0x01FEC1C2, 0xA3A4A5A6, 0x0003A1A2}, 0x55667788, 0x11223344);
        const double radius = std::sqrt(-2 * std::log(1 - unit(n[0], n[1])));
        const double angle = 2 * M_PI * unit(n[2], n[3]);
        TS_ASSERT_DELTA(normal(key, 6), radius * std::sin(angle), 1e-14);
        TS_ASSERT_DELTA(normal(key, 7), radius * std::cos(angle), 1e-14);
        TS_ASSERT_LESS_THAN(unit_interval(~0U, ~0U), 1.0);
    }

    void test_draws_have_their_moments_and_are_uncorrelated() {
        using namespace halogen::detail;
        constexpr int count = 200'000;
        std::vector<double> uniforms(count), normals(count);
        vector_draws(uniforms.data(), normals.data(), count);
        std::array<double, 8> sums{};
        int unlike = 0;
        for (int i = 0; i < count; ++i) {
            const RandomKey key{7, 3, 0, i};
            unlike += uniforms[i] != uniform(key, 1) || normals[i] != normal(key, 1);
            const double u = uniforms[i] - 0.5, n = normals[i];
            // Each has mean 0 and variance 1.
            const std::array terms{u * std::sqrt(12),
                                   (u * u - 1.0 / 12) * std::sqrt(180),
                                   n,
                                   (n * n - 1) / std::sqrt(2),
                                   (n * n * n * n - 3) / std::sqrt(96),
                                   u * n * std::sqrt(12),
                                   n * normal(key, 0),
                                   12 * u * (uniform(key, 0) - 0.5)};
            for (int k = 0; k < 8; ++k) sums[k] += terms[k];
        }
        TS_ASSERT_EQUALS(unlike, 0);
        for (const double sum : sums) TS_ASSERT_DELTA(sum / std::sqrt(count), 0, 4);
    }
};
