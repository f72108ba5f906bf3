#pragma once

// The cases in which C++'s own operators differ or are undefined. The values are NumPy's.

#include <limits>

#include <cxxtest/TestSuite.h>

#include <halogen/core/numerics/numpy.hpp>

class NumpyTest : public CxxTest::TestSuite {
public:
    void test_integers() {
        namespace numpy = halogen::detail::numpy;
        constexpr int least = std::numeric_limits<int>::min();
        TS_ASSERT_EQUALS(numpy::subtract(least, 1), std::numeric_limits<int>::max());
        TS_ASSERT_EQUALS(numpy::floor_divide(-7, 2), -4);
        TS_ASSERT_EQUALS(numpy::floor_divide(least, -1), least);
        TS_ASSERT_EQUALS(numpy::floor_divide(5, 0), 0);
        TS_ASSERT_EQUALS(numpy::remainder(-7, 3), 2);
        TS_ASSERT_EQUALS(numpy::left_shift(1, 32), 0);
        TS_ASSERT_EQUALS(numpy::right_shift(-8, 99), -1);
    }

    void test_real_numbers() {
        namespace numpy = halogen::detail::numpy;
        TS_ASSERT_EQUALS(numpy::floor_divide(1., 0.1), 9);
        TS_ASSERT_EQUALS(numpy::remainder(-1.5, 4.), 2.5);
        TS_ASSERT(std::isnan(numpy::minimum(std::nan(""), 1.)));
        TS_ASSERT(std::isnan(numpy::maximum(1., std::nan(""))));
    }
};
