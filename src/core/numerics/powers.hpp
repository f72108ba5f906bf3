#pragma once

// How math::pow and math::cbrt are computed, by the same means as in elementary.hpp.

#include <halogen/core/numerics/elementary.hpp>

namespace halogen::detail {

template <class T, class V = T>
struct Powers {
    using E = Elementary<T, V>;
    using Bits = typename E::Bits;

    /// An unrounded sum, which has about twice the digits of a T.
    struct Pair {
        V high, low;
    };

    /// `x` cut to so many significant bits.
    HALOGEN_FN static V leading(V x, int digits) {
        return E::number(E::bits(x) & (~Bits{0} << (E::fraction_bits + 1 - digits)));
    }

    /// Exact if `large` is zero or at least as large as `small`.
    HALOGEN_FN static Pair sum(V large, V small) {
        const V high = large + small;
        return {high, small - (high - large)};
    }

    /// By halves, as a CPU may have no fused multiply-add.
    HALOGEN_FN static Pair product(V a, V b) {
        constexpr int half = (E::fraction_bits + 1) / 2;
        const V a1 = leading(a, half), a2 = a - a1, b1 = leading(b, half), b2 = b - b1;
        const V high = a * b;
        return {high, (((a1 * b1 - high) + a1 * b2) + a2 * b1) + a2 * b2};
    }

    /// log(x) to 64 bits, for a positive, finite double. The exponential multiplies its relative
    /// error by up to 745.
    HALOGEN_FN static Pair long_log(V x) {
        const auto [k, f] = E::reduced(x);
        // log(1 + f) = 2 atanh(s + s_low), with s + s_low = f / (2 + f).
        const Pair divisor = sum(V{} + 2, f);
        const V inverse = 1 / divisor.high, s = f * inverse;
        const Pair back = product(s, divisor.high);
        const V s_low = (((f - back.high) - back.low) - s * divisor.low) * inverse;

        // 2 atanh(s) = 2 s + s^3 (2 / 3 + z rest(z)), with z = s^2 < 0.02944.
        const Pair square = product(s, s), cube = product(square.high, s);
        const V z = square.high;
        const V rest = E::polynomial(z, 0.4, 0.28571428571429364, 0.22222222221655907,
                                     0.181818183353876, 0.1538459496307413, 0.13334804663624544,
                                     0.11706237148811655, 0.11723170160841832);
        const Pair factor = sum(V{} + 0x1.5555555555555p-1, z * rest);
        const V factor_low = factor.low + (0x1.5555555555555p-55 + 0.4 * square.low);
        const Pair tail = product(cube.high, factor.high);
        const V tail_low =
            tail.low + (cube.high * factor_low + (cube.low + square.low * s) * factor.high);

        const Pair head = sum(2 * s, tail.high), whole = sum(k * E::ln2_high, head.high);
        const V slope = 2 + 2 * z * (1 + z * (1 + z));
        return sum(whole.high,
                   (whole.low + k * E::ln2_low) + (head.low + (tail_low + slope * s_low)));
    }

    HALOGEN_FN static V clamped(V x, T limit) {
        x = x > limit ? limit : x;
        return x < -limit ? -limit : x;
    }

    /// exp(high + low), for doubles.
    HALOGEN_FN static V long_exp(V high, V low) {
        // Wherever a limit is met, the result is zero or infinite.
        high = clamped(high, 750);
        low = clamped(low, 0x1p-30);
        const V k = E::nearest(high * 1.4426950408889634);
        const Pair r = sum(high - k * E::ln2_high, low - k * E::ln2_low),
                   head = sum(V{} + 1, r.high);
        const V rest = r.low * head.high + r.high * r.high * E::exp_rest(r.high);
        const V half = E::nearest(k * 0.5);
        return (head.high + (head.low + rest)) * E::two_to(half) * E::two_to(k - half);
    }

    /// For a positive, finite `x`.
    HALOGEN_FN static V positive_pow(V x, V y) {
        y = clamped(y, T(0x1p64));  // Far enough for every x but 1, and keeps the product finite.
        if constexpr (E::single) {
            using Wide = Elementary<double, Alike<double, V>>;
            return convert_each<T>(
                Wide::exp(convert_each<double>(y) * Wide::log(convert_each<double>(x))));
        } else {
            const Pair log = long_log(x), power = product(y, log.high);
            return long_exp(power.high, power.low + y * log.low);
        }
    }

    /// How far `a`, which is not negative, is from the nearest integer; 0 for infinity.
    HALOGEN_FN static V fraction(V a) {
        constexpr T whole = T(E::unit);
        a = a > whole ? whole : a;
        return E::magnitude(a - ((a + whole) - whole));
    }

    HALOGEN_FN static V pow(V x, V y) {
        const T infinity = E::number(E::infinity_bits);
        const T nan = E::number(E::infinity_bits + E::unit / 2);
        const V ax = E::magnitude(x), ay = E::magnitude(y);
        V result = positive_pow(ax, y);
        result = (x < 0 ? fraction(ay) : T(0)) > 0 ? nan : result;
        result = ax == 0 ? (y < 0 ? infinity : T(0)) : result;
        result = ax == infinity ? (y < 0 ? T(0) : infinity) : result;
        result = fraction(ay * T(0.5)) == T(0.5) ? E::flip(result, E::sign(x)) : result;
        result = ax + ay >= 0 ? result : nan;
        result = x == 1 ? T(1) : result;
        return y == 0 ? T(1) : result;
    }

    HALOGEN_FN static V cbrt(V x) {
        const V a = E::magnitude(x);
        const auto [k, f] = E::reduced(a);
        // a = 8^third * m, with m = 2^left (1 + f) and left from -1 to 1.
        const V third = E::nearest(k * T(1.0 / 3)), left = k - 3 * third;
        const V m = (1 + f) * E::two_to(left);
        const V guess =  // cbrt(1 + f) * cbrt(2^left), to 16 bits.
            E::polynomial(f, T(1.0000069), T(0.3332432), T(-0.1117297), T(0.0653453), T(-0.036)) *
            E::polynomial(left, 1, T(0.2331103), T(0.0268108));
        // The cube of so short a number is exact. The series of cbrt(1 + d) does the rest.
        const V t = leading(guess, (E::fraction_bits + 1) / 3), cube = t * t * t;
        const V d = (m - cube) / cube;
        const V series = E::polynomial(d, T(1.0 / 3), T(-1.0 / 9), T(5.0 / 81), T(-10.0 / 243));
        V root = (t + t * d * series) * E::two_to(third);
        root = a < E::number(E::infinity_bits) ? root : a;
        return E::flip(a == 0 ? T(0) : root, E::sign(x));
    }
};

}  // namespace halogen::detail
