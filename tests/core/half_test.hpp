#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include <cxxtest/TestSuite.h>

#include <halogen/core/numerics/half.hpp>

class HalfTest : public CxxTest::TestSuite {
    using Half = halogen::Half;

    static int bits_of(float value) { return std::bit_cast<std::uint16_t>(Half(value)); }
    static float value_of(int bits) {
        return std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
    }

    /// By IEEE 754's definition. Past the largest number it goes on as if there were more.
    static float defined(int bits) {
        const int exponent = bits >> 10, fraction = bits & 1023;
        return std::ldexp(static_cast<float>(exponent == 0 ? fraction : 1024 + fraction),
                          std::max(exponent, 1) - 25);
    }

public:
    void test_every_finite_number_has_its_value_and_comes_back() {
        for (int bits = 0; bits < 0x7C00; ++bits) {
            TS_ASSERT_EQUALS(value_of(bits), defined(bits));
            TS_ASSERT_EQUALS(value_of(0x8000 | bits), -defined(bits));
            TS_ASSERT_EQUALS(bits_of(defined(bits)), bits);
            TS_ASSERT_EQUALS(bits_of(-defined(bits)), 0x8000 | bits);
        }
    }

    void test_a_float_rounds_to_nearest_and_ties_to_even() {
        for (int bits = 0; bits < 0x7C00; ++bits) {
            const float tie = (defined(bits) + defined(bits + 1)) / 2;
            TS_ASSERT_EQUALS(bits_of(std::nextafter(tie, 0.F)), bits);
            TS_ASSERT_EQUALS(bits_of(tie), bits + bits % 2);
            TS_ASSERT_EQUALS(bits_of(std::nextafter(tie, 1e9F)), bits + 1);
        }
    }

    void test_what_is_out_of_range() {
        using Limits = std::numeric_limits<float>;
        TS_ASSERT_EQUALS(static_cast<float>(Half(Limits::max())), Limits::infinity());
        TS_ASSERT_EQUALS(static_cast<float>(Half(-Limits::infinity())), -Limits::infinity());
        TS_ASSERT_EQUALS(bits_of(-Limits::denorm_min()), 0x8000);
        TS_ASSERT(std::isnan(static_cast<float>(Half(Limits::quiet_NaN()))));
    }
};
