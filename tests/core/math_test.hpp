#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include <cxxtest/TestSuite.h>

#include <halogen/core/numerics/math.hpp>

#include "vector_loops.hpp"

class MathTest : public CxxTest::TestSuite {
    /// Infinite where a zero's sign, an infinity or a NaN is wrong.
    template <class T>
    static long double ulps(T got, long double exact) {
        using Limits = std::numeric_limits<T>;
        if (std::isnan(exact)) return std::isnan(got) ? 0 : INFINITY;
        if (std::isnan(got) || std::signbit(got) != std::signbit(exact)) return INFINITY;
        if (got == static_cast<T>(exact)) return 0;
        if (exact == 0 || std::isinf(exact)) return INFINITY;
        const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
        return std::ldexp(std::abs(got - exact), Limits::digits - 1 - exponent);
    }

    template <class T>
    struct Function {
        std::string name;
        T (*ours)(T x, T y);
        long double (*exact)(long double x, long double y);
        double bound;
    };

    template <class T>
    static std::vector<Function<T>> functions() {
#define ENTRY(name, arguments, bound)                                                \
    {#name, [](T x, [[maybe_unused]] T y) { return halogen::math::name arguments; }, \
     [](long double x, [[maybe_unused]] long double y) { return std::name arguments; }, bound},
        return {FOR_EACH_MATH_FUNCTION(ENTRY)};
#undef ENTRY
    }

    template <class T>
    static void check() {
        using Limits = std::numeric_limits<T>;
        std::vector<T> xs, ys;
        const auto add = [&](long double y, long double x) {
            ys.push_back(static_cast<T>(y));
            xs.push_back(static_cast<T>(x));
        };
        const std::array<T, 17> special{0,
                                        1,
                                        2,
                                        3,
                                        T(0.5),
                                        T(0.7),
                                        1 + Limits::epsilon(),
                                        1 / Limits::epsilon() - T(0.5),
                                        1 / Limits::epsilon() + 1,
                                        2 / Limits::epsilon() + 2,
                                        Limits::denorm_min(),
                                        Limits::min(),
                                        Limits::max(),
                                        Limits::max() / T(1.5),
                                        Limits::infinity(),
                                        Limits::quiet_NaN(),
                                        std::log(Limits::max())};
        for (const T y : special)
            for (const T x : special)
                for (int signs = 0; signs < 4; ++signs) add(signs & 1 ? -y : y, signs & 2 ? -x : x);

        std::mt19937_64 random(1);
        std::uniform_real_distribution<long double> within(-1, 1);
        const auto any = [&] { return std::bit_cast<std::array<T, 8 / sizeof(T)>>(random())[0]; };
        const long double quarter = std::acos(0.0L);
        for (int i = 1; i <= 20'000; ++i) {
            for (const long double scale : {1.0L, 2.0L, 6.0L, 20.0L, 110.0L, 750.0L, 1.6e9L, 1e15L})
                add(scale * within(random), scale * within(random));
            add(any(), any());
            add(Limits::min() * within(random), Limits::min() * within(random));
            add(within(random), 1 + std::ldexp(within(random), -i % 50));
            add(1, std::ldexp(within(random), -i % 70));
            add(1, i * quarter);
            add(1, std::round(1e9L * within(random)) * quarter);
            // Powers over the whole range, subnormal ones too, where the logarithm's error counts.
            for (const T x : {std::abs(any()), T(1.06L + 0.4L * within(random)),
                              T(1 + std::ldexp(within(random), -i % Limits::digits))})
                add(within(random) * std::log(Limits::denorm_min()) / std::log(x), x);
            add(std::round(40 * within(random)), 9 * within(random));
        }
        // Among the doubles that come closest to a multiple of pi / 2.
        for (const int k : {29, 204551, 9206271, 73650168}) add(1, k * quarter);

        const auto all = functions<T>();
        std::vector<T> vectorised(all.size() * xs.size());
        vector_math(xs.data(), ys.data(), vectorised.data(), std::ssize(xs));
        auto of_vectors = vectorised.begin();
        for (const auto& [name, ours, exact, bound] : all) {
            const bool is_wave = name == "sin" || name == "cos";
            long double worst = 0;
            int unlike = 0, astray = 0;
            for (std::size_t i = 0; i < xs.size(); ++i) {
                const T got = ours(xs[i], ys[i]), size = std::abs(xs[i]);
                unlike += ulps(*of_vectors++, got) != 0;
                if (!(is_wave || name == "tan") || !std::isfinite(size) || size <= 1.6e9)
                    worst = std::max(worst, ulps(got, exact(xs[i], ys[i])));
                else if (is_wave)
                    astray += !(std::abs(got) <= 1) ||
                              (size <= 0x1p48 && std::abs(got - exact(xs[i], 0)) > size * 0x1p-52);
            }
            TSM_ASSERT_LESS_THAN(name, static_cast<double>(worst), bound);
            TSM_ASSERT_EQUALS(name, unlike + astray, 0);
        }
    }

    template <class T>
    static void check_exact_powers() {
        int wrong = 0;
        for (int base = -200; base <= 200; ++base) {
            const auto x = static_cast<T>(base);
            T power = x;
            for (int y = 1; y < 60 && std::abs(power) < 1 / std::numeric_limits<T>::epsilon();
                 ++y) {
                wrong += halogen::math::pow(x, static_cast<T>(y)) != power;
                power *= x;
            }
            wrong += halogen::math::pow(x * x, T(0.5)) != std::abs(x);
            wrong += halogen::math::cbrt(x * x * x) != x;
        }
        TS_ASSERT_EQUALS(wrong, 0);
    }

public:
    void test_floats_are_within_their_bounds() { check<float>(); }
    void test_doubles_are_within_their_bounds() { check<double>(); }

    void test_powers_that_can_be_held_are_exact() {
        check_exact_powers<float>();
        check_exact_powers<double>();
        for (int k = -1074; k < 1024; ++k)
            TS_ASSERT_EQUALS(halogen::math::pow(2, k), std::ldexp(1, k));
    }

    void test_powers_of_ten_have_whole_logarithms() {
        for (int k = -300; k <= 300; ++k)
            TS_ASSERT_EQUALS(halogen::math::log10(std::pow(10.0, k)), k);
        for (int k = -37; k <= 38; ++k)
            TS_ASSERT_EQUALS(halogen::math::log10(static_cast<float>(std::pow(10.0, k))), k);
    }

    void test_integers_and_mixtures_are_computed_in_double() {
        TS_ASSERT_EQUALS(halogen::math::log(2), halogen::math::log(2.0));
        TS_ASSERT_EQUALS(halogen::math::atan2(0.0F, -1), halogen::math::pi);
    }
};
