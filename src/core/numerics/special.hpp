#pragma once

// How the rest of halogen::math is computed, from the pieces in elementary.hpp and powers.hpp.

#include <cmath>

#include <halogen/core/numerics/powers.hpp>

namespace halogen::detail {

template <class T, class V = T>
struct Special {
    using E = Elementary<T, V>;
    using P = Powers<T, V>;

    HALOGEN_FN static T infinity() { return E::number(E::infinity_bits); }

    HALOGEN_FN static V sqrt(V x) {
        if constexpr (std::is_arithmetic_v<V>)
            x = std::sqrt(x);
        else
            for (unsigned lane = 0; lane < sizeof(V) / sizeof(T); ++lane)
                x[lane] = std::sqrt(x[lane]);
        return x;
    }

    HALOGEN_FN static V tan(V x) { return E::sin(x) / E::cos(x); }
    HALOGEN_FN static V atan(V x) { return E::atan2(x, V{} + 1); }

    /// (asin(s) - s) / s^3 of z = s^2 < 1 / 4.
    HALOGEN_FN static V asin_rest(V z) {
        if constexpr (E::single)
            return E::polynomial(z, 0.16666666F, 0.07500094F, 0.044599403F, 0.031100662F,
                                 0.017149238F, 0.033690847F);
        else
            return E::polynomial(z, 0.16666666666666669, 0.07499999999998433, 0.04464285714635543,
                                 0.030381944138531247, 0.02237217294214989, 0.017352392720869973,
                                 0.013971212973552933, 0.011479177415184906, 0.01032281435018578,
                                 0.005457506718640357, 0.017400879442694025, -0.014851887071247207,
                                 0.028757851367421566);
    }

    /// octants * pi / 4 + asin(x). Beyond 1 / 2, asin(a) is
    /// pi / 2 - 2 asin(sqrt((1 - a) / 2)).
    HALOGEN_FN static V turned_asin(V x, T octants) {
        const V a = E::magnitude(x);
        const auto is_large = a > T(0.5);
        const V z = is_large ? (1 - a) * T(0.5) : a * a, s = is_large ? sqrt(z) : a;
        const V factor = E::flip(V{} + (is_large ? T(-2) : T(1)), E::sign(x));
        const V whole = octants + E::flip(V{} + (is_large ? T(2) : T(0)), E::sign(x));
        return (whole * E::octant_high + factor * s) +
               (whole * E::octant_low + factor * s * z * asin_rest(z));
    }

    HALOGEN_FN static V asin(V x) { return E::flip(turned_asin(E::magnitude(x), 0), E::sign(x)); }
    HALOGEN_FN static V acos(V x) { return turned_asin(-x, 2); }

    HALOGEN_FN static V expm1(V x) {
        // Beyond these limits the result is -1 or infinite.
        V y = x < -40 ? T(-40) : x;
        y = y > T(E::single ? 89 : 710) ? T(E::single ? 89 : 710) : y;
        const V k = E::nearest(y * T(1.4426950408889634));
        const V high = y - k * E::ln2_high, low = -k * E::ln2_low, r = high + low;
        // 2^k (1 + r + ...) - 1, in halves, since 2^k may itself overflow.
        const V half = E::two_to(k - 1);
        y = 2 * (((half - T(0.5)) + half * high) + half * (low + r * r * E::exp_rest(r)));
        return E::magnitude(x) < T(0x1p-60) ? x : y;
    }

    HALOGEN_FN static V log1p(V x) {
        const V sum = 1 + x, log = E::log(sum);
        const V lost = E::magnitude(log) < infinity() ? (x - (sum - 1)) / sum : T(0);
        return x == 0 ? x : log + lost;
    }

    /// With twice the digits, so that a power of ten gives a whole number.
    HALOGEN_FN static V log10(V x) {
        constexpr double high = 0x1.bcb7b1526e50ep-2, low = 0x1.95355baaafad3p-57;  // 1 / log(10)
        if constexpr (E::single) {
            using Wide = Elementary<double, Alike<double, V>>;
            return convert_each<T>(Wide::log(convert_each<double>(x)) * high);
        } else {
            const auto log = P::long_log(x), product = P::product(log.high, V{} + high);
            V y = product.high + (product.low + (log.high * low + log.low * high));
            y = x < infinity() ? y : x;
            y = x < 0 ? E::number(E::infinity_bits + E::unit / 2) : y;
            return x == 0 ? -infinity() : y;
        }
    }

    /// (sinh(a) - a) / a^3 of z = a^2 < 1.
    HALOGEN_FN static V sinh_rest(V z) {
        if constexpr (E::single)
            return E::polynomial(z, 0.16666667F, 0.008333339F, 0.00019838102F, 2.8062802e-06F);
        else
            return E::polynomial(z, 0.16666666666666666, 0.008333333333333299,
                                 0.00019841269841324198, 2.7557319191381816e-06,
                                 2.5052117695907823e-08, 1.6057679623801638e-10,
                                 7.746178593018827e-13);
    }

    HALOGEN_FN static V sinh(V x) {
        const V a = E::magnitude(x), z = a * a, half = E::exp(a, -1);
        return E::flip(a < 1 ? a + a * z * sinh_rest(z) : half - T(0.25) / half, E::sign(x));
    }

    HALOGEN_FN static V cosh(V x) {
        const V half = E::exp(E::magnitude(x), -1);
        return half + T(0.25) / half;
    }

    /// erf(a) / a - 1 of z = a^2 < 1.
    HALOGEN_FN static V erf_rest(V z) {
        if constexpr (E::single)
            return E::polynomial(z, 0.12837917F, -0.37612626F, 0.11283594F, -0.026854211F,
                                 0.0051890872F, -0.00080168643F, 7.875875e-05F);
        else
            return E::polynomial(z, 0.1283791670955126, -0.3761263890318375, 0.11283791670954879,
                                 -0.026866170645076792, 0.0052239776248180145,
                                 -0.000854832698083379, 0.0001205533111164271,
                                 -1.4925595266831182e-05, 1.6461000484121368e-06,
                                 -1.6350312701054695e-07, 1.4659775274047436e-08,
                                 -1.1372848856791674e-09, 5.957176147748911e-11);
    }

    /// From here on, erf rounds to 1.
    static constexpr T erf_limit = E::single ? 4 : 6;

    /// (1 - erf(a)) exp(a^2) of t = (a - 2.5) / (a + 2.5), for a from 1 to that limit.
    HALOGEN_FN static V erf_tail(V t) {
        if constexpr (E::single)
            return E::polynomial(t, 0.21080637F, -0.3717368F, 0.2517122F, -0.12503017F,
                                 0.039964385F, -0.0039863503F, -0.0031158498F);
        else
            return E::polynomial(
                t, 0.2108063640611436, -0.37173673394897294, 0.2517131932174488,
                -0.12503305237891782, 0.03992253907546523, -0.003993701160123029,
                -0.0026423659518134547, 0.0008759152875774328, 0.0002283799633257643,
                -0.00012887483134837842, -3.4175718896856294e-05, 1.8596747731144528e-05,
                7.499735050763299e-06, -2.2328516517555215e-06, -1.587633893127344e-06);
    }

    HALOGEN_FN static V erf(V x) {
        const V a = E::magnitude(P::clamped(x, erf_limit)), z = a * a;
        const V large = 1 - E::exp(-z) * erf_tail((a - T(2.5)) / (a + T(2.5)));
        return E::flip(a < 1 ? a + a * erf_rest(z) : large, E::sign(x));
    }

    HALOGEN_FN static V hypot(V x, V y) {
        // Scaling by a power of two keeps the larger square finite and normal.
        constexpr T edge = T(E::single ? 0x1p40 : 0x1p400), far = T(E::single ? 0x1p86 : 0x1p600);
        const V ax = E::magnitude(x), ay = E::magnitude(y), high = ay > ax ? ay : ax;
        const V in = high > edge ? 1 / far : (high < 1 / edge ? far : T(1));
        const V out = high > edge ? far : (high < 1 / edge ? 1 / far : T(1));
        const V a = ax * in, b = ay * in;
        const V length = ax == infinity() ? ax : sqrt(a * a + b * b) * out;
        return ay == infinity() ? ay : length;
    }
};

}  // namespace halogen::detail
