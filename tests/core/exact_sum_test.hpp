#pragma once

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <random>
#include <vector>

#include <cxxtest/TestSuite.h>

#include <halogen/core/numerics/exact_sum.hpp>

class ExactSumTest : public CxxTest::TestSuite {
    using ExactSum = halogen::detail::ExactSum;
    static_assert(std::is_trivially_copyable_v<ExactSum>);

    static double sum(const std::vector<double>& values) {
        ExactSum total;
        for (const double value : values) total.add(value);
        return total.value();
    }

public:
    void test_two_terms_round_as_the_hardware_does() {
        std::mt19937_64 random(1);
        int wrong = 0;
        for (int i = 0; i < 100'000; ++i) {
            const auto a = std::bit_cast<double>(random());
            const double b = std::ldexp(a * (static_cast<int>(random() % 33) - 16), -(i % 64));
            const double got = sum({a, b});
            wrong += std::isnan(a + b) ? !std::isnan(got) : got != a + b;
        }
        TS_ASSERT_EQUALS(wrong, 0);
    }

    void test_ties_and_the_ends_of_the_range() {
        TS_ASSERT_EQUALS(sum({}), 0.0);
        TS_ASSERT_EQUALS(sum({1, 0x1p-53}), 1.0);
        TS_ASSERT_EQUALS(sum({1, 0x1p-53, DBL_TRUE_MIN}), 1 + 0x1p-52);
        TS_ASSERT_EQUALS(sum({-1, -0x3p-53}), -1 - 0x1p-51);
        TS_ASSERT_EQUALS(sum({DBL_MIN, -DBL_TRUE_MIN}), std::nextafter(DBL_MIN, 0));
        TS_ASSERT_EQUALS(sum({DBL_MAX, DBL_MAX, -DBL_MAX}), DBL_MAX);
        TS_ASSERT_EQUALS(sum({DBL_MAX, 0x1p970, -DBL_TRUE_MIN}), DBL_MAX);
        TS_ASSERT(sum({DBL_MAX, 0x1p970}) == HUGE_VAL);
        TS_ASSERT(sum({1, -HUGE_VAL}) == -HUGE_VAL);
        TS_ASSERT(std::isnan(sum({HUGE_VAL, -HUGE_VAL})));
        TS_ASSERT(std::isnan(sum({1, NAN})));
    }

    void test_parts_combine_word_by_word_in_any_order() {
        std::mt19937_64 random(2);
        std::vector<double> values{0.1};
        for (int i = 0; i < 5000; ++i)
            if (const auto x = std::bit_cast<double>(random()); std::isfinite(x))
                values.insert(values.end(), {x, -x});
        std::shuffle(values.begin(), values.end(), random);
        ExactSum parts[3], by_words, by_add;
        for (const double value : values)
            ExactSum::split(value, [&](int word, halogen::Index amount) {
                parts[random() % 3].data[word] += amount;
            });
        for (ExactSum& part : parts) {
            by_add.add(part);
            part.normalize();
            for (int i = 0; i < ExactSum::word_count; ++i) by_words.words()[i] += part.words()[i];
        }
        TS_ASSERT_EQUALS(by_words.value(), 0.1);
        TS_ASSERT_EQUALS(by_add.value(), 0.1);
    }

    void test_a_full_limb_carries() {
        ExactSum total;
        total.data[0] = halogen::Index{1} << 62;
        total.add(DBL_TRUE_MIN);
        TS_ASSERT_EQUALS(total.data[0], 1);
        TS_ASSERT_EQUALS(total.value(), 0x1p-1012);
    }
};
