#pragma once

// How halogen::math is computed: by IEEE arithmetic, selects and bit casts alone, so that loops
// that call it vectorise. Each polynomial interpolates the function named beside it at the
// Chebyshev nodes of its interval.

#include <cstdint>
#include <type_traits>

#include <halogen/core/macros.hpp>

namespace halogen::detail {

template <class T>
struct Ieee;

template <>
struct Ieee<float> {
    using Bits = std::uint32_t;
    static constexpr int fraction_bits = 23, bias = 127;
    static constexpr float ln2_high = 0x1.62e4p-1F, ln2_low = 0x1.7f7d1cp-20F;
    static constexpr float octant_high = 0x1.921fbp-1F, octant_low = 0x1.5110b4p-23F;
};

template <>
struct Ieee<double> {
    using Bits = std::uint64_t;
    static constexpr int fraction_bits = 52, bias = 1023;
    static constexpr double ln2_high = 0x1.62e42fefa4p-1, ln2_low = -0x1.8432a1b0e2634p-43;
    static constexpr double octant_high = 0x1.921fb54442d18p-1, octant_low = 0x1.1a62633145c07p-55;
};

/// V, or a vector of its numbers, with numbers of type T.
template <class T, class V>
struct AlikeTo {
    using Type = T;
};
template <class T, class V>
    requires(!std::is_arithmetic_v<V>)
struct AlikeTo<T, V> {
    // NOLINTNEXTLINE(modernize-use-using): an alias would lose the attribute.
    typedef T Type __attribute__((vector_size(sizeof(V) / sizeof(V{}[0]) * sizeof(T))));
};
template <class T, class V>
using Alike = typename AlikeTo<T, V>::Type;

template <class T, class V>
HALOGEN_FN Alike<T, V> convert_each(V x) {
#ifndef __CUDACC__
    if constexpr (!std::is_arithmetic_v<V>)
        return __builtin_convertvector(x, Alike<T, V>);
    else
#endif
        return static_cast<T>(x);
}

/// Exponentials, logarithms and angles, for float or double. V is T, or one of the compiler's
/// vectors of it.
template <class T, class V = T>
struct Elementary : Ieee<T> {
    using Format = Ieee<T>;
    using Bits = typename Format::Bits;
    using Words = Alike<Bits, V>;
    static constexpr bool single = std::is_same_v<T, float>;
    static constexpr int sign_bit = 8 * sizeof(T) - 1;
    static constexpr Bits unit = Bits{1} << Format::fraction_bits;
    static constexpr Bits infinity_bits = (2 * Format::bias + 1) * unit;
    /// Adding this rounds a small number to an integer, and leaves that in the sum's lowest bits.
    static constexpr T rounder = T(1.5) * T(unit);

    HALOGEN_FN static auto bits(auto x) { return __builtin_bit_cast(Alike<Bits, decltype(x)>, x); }
    HALOGEN_FN static auto number(auto b) { return __builtin_bit_cast(Alike<T, decltype(b)>, b); }
    HALOGEN_FN static Words sign(V x) { return bits(x) & (Bits{1} << sign_bit); }
    HALOGEN_FN static V flip(V x, Words by) { return number(bits(x) ^ by); }
    HALOGEN_FN static V magnitude(V x) { return flip(x, sign(x)); }
    HALOGEN_FN static V nearest(V x) { return (x + rounder) - rounder; }
    HALOGEN_FN static V two_to(V k) {
        return number(bits(k + (rounder + Format::bias)) << Format::fraction_bits);
    }

    /// The coefficients come lowest power first.
    template <class... Rest>
    HALOGEN_FN static auto polynomial([[maybe_unused]] V x, T first, Rest... rest) {
        if constexpr (sizeof...(rest) == 0)
            return first;
        else
            return first + x * polynomial(x, rest...);
    }

    /// (exp(r) - 1 - r) / r^2 for |r| < ln(2) / 2.
    HALOGEN_FN static V exp_rest(V r) {
        if constexpr (single)
            return polynomial(r, 0.5F, 0.16666576F, 0.041666556F, 0.008363195F, 0.0013926204F);
        else
            return polynomial(r, 0.5, 0.1666666666666667, 0.04166666666666667, 0.00833333333332612,
                              0.0013888888888883737, 0.00019841269874873975, 2.480158732558584e-05,
                              2.755725533255441e-06, 2.7557273594799413e-07, 2.510524515390137e-08,
                              2.0914707069612355e-09);
    }

    /// Times 2^doublings, which may bring a result that would overflow into range.
    HALOGEN_FN static V exp(V x, int doublings = 0) {
        constexpr T limit = single ? 110 : 750;
        x = x > limit ? limit : x;
        x = x < -limit ? -limit : x;
        const V k = nearest(x * T(1.4426950408889634));
        const V r = (x - k * Format::ln2_high) - k * Format::ln2_low;
        // 2^k comes as two factors, since it may itself overflow or be subnormal.
        const V half = nearest(k * T(0.5));
        return (1 + (r + r * r * exp_rest(r))) * two_to(half) * two_to(k - half - T(-doublings));
    }

    /// (2 atanh(s) - 2 s) / s^3 of z = s^2 < 0.02944.
    HALOGEN_FN static V log_rest(V z) {
        if constexpr (single)
            return polynomial(z, 0.66666687F, 0.39988777F, 0.29580045F);
        else
            return polynomial(z, 0.666666666666667, 0.3999999999989945, 0.28571428626001427,
                              0.22222211130560726, 0.18182889433757515, 0.15331711346672997,
                              0.14616576421644387);
    }

    /// 2^k (1 + f), with 1 + f between the square roots of 1/2 and 2.
    struct Reduced {
        V k, f;
    };

    HALOGEN_FN static Reduced reduced(V x) {
        const auto subnormal = x < number(unit);
        const Bits low = bits(T(0.7071067811865476));
        const Words shifted = bits(x * (subnormal ? T(unit) : T(1))) + (bits(T(1)) - low);
        const V k = (number(bits(rounder) + (shifted >> Format::fraction_bits)) - rounder) -
                    (subnormal ? T(Format::bias + Format::fraction_bits) : T(Format::bias));
        return {k, number((shifted & (unit - 1)) + low) - 1};
    }

    HALOGEN_FN static V log(V x) {
        const auto [k, f] = reduced(x);
        // log(1 + f) = 2 atanh(s), and 2 s = f - s f keeps the leading term exact.
        const V s = f / (2 + f), z = s * s;
        V y = k * Format::ln2_high + (f - (s * (f - z * log_rest(z)) - k * Format::ln2_low));
        y = x < number(infinity_bits) ? y : x;
        y = x < 0 ? number(infinity_bits + unit / 2) : y;
        return x == 0 ? -number(infinity_bits) : y;
    }

    /// (sin(r) - r) / r^3 of z = r^2 < (pi / 4)^2.
    HALOGEN_FN static V sin_rest(V z) {
        if constexpr (single)
            return polynomial(z, -0.16666667F, 0.008333332F, -0.00019840086F, 2.7249753e-06F);
        else
            return polynomial(z, -0.16666666666666666, 0.008333333333330941,
                              -0.00019841269836748352, 2.755731609725143e-06,
                              -2.5051130740503045e-08, 1.5918049742485297e-10);
    }

    /// (cos(r) - 1 + r^2 / 2) / r^4 likewise.
    HALOGEN_FN static V cos_rest(V z) {
        if constexpr (single)
            return polynomial(z, 0.041666664F, -0.0013888302F, 2.4547799e-05F);
        else
            return polynomial(z, 0.041666666666666664, -0.0013888888888887393,
                              2.4801587298759292e-05, -2.755731726841358e-07,
                              2.0876145577441954e-09, -1.1382582658234034e-11);
    }

    /// sin(|x| + turns * pi / 2).
    HALOGEN_FN static V turned_sine(V x, Bits turns) {
        using Wide = Alike<double, V>;
        const V size = magnitude(x);
        const Wide a = convert_each<double>(size > T(0x1p48) ? size * 0 : size);
        // a = k pi / 2 + r + tail. The leading pieces of pi / 2 have 23 bits, so that their
        // products with k < 2^30 are exact.
        const Wide rounded = a * 0.6366197723675814 + 0x1.8p52, k = rounded - 0x1.8p52;
        const Wide r2 = (a - k * 0x1.921fb4p0) - k * 0x1.4442dp-24;
        V r, tail;
        if constexpr (single) {
            const Wide r3 = r2 - k * 0x1.8469898cc517p-48;
            r = convert_each<T>(r3);
            tail = convert_each<T>(r3 - convert_each<double>(r));
        } else {
            const Wide p3 = k * 0x1.84699p-48, r3 = r2 - p3;
            const Wide p4 = k * -0x1.9cceb8p-70, r4 = r3 - p4;
            const Wide lost = (((r2 - r3) - p3) + ((r3 - r4) - p4)) + k * 0x1.1fc8f8cbb5bf7p-93;
            r = r4 + lost;
            tail = (r4 - r) + lost;
        }
        const V z = r * r;
        const V sine = r + (r * z * sin_rest(z) + tail);
        const V cosine = 1 - (z * T(0.5) - (z * z * cos_rest(z) - r * tail));
        const Words quarters =
            turns + convert_each<Bits>(__builtin_bit_cast(Alike<std::uint64_t, V>, rounded));
        const Words odd = Bits{0} - (quarters & 1);
        return flip(number((bits(cosine) & odd) | (bits(sine) & ~odd)), quarters >> 1 << sign_bit);
    }

    HALOGEN_FN static V sin(V x) { return flip(turned_sine(x, 0), sign(x)); }
    HALOGEN_FN static V cos(V x) { return turned_sine(x, 1); }

    /// (tanh(a) - a) / a^3 of z = a^2 < 0.49.
    HALOGEN_FN static V tanh_rest(V z) {
        if constexpr (single)
            return polynomial(z, -0.3333333F, 0.1333325F, -0.05394817F, 0.021689406F, -0.008113507F,
                              0.0020606215F);
        else
            return polynomial(z, -0.3333333333333333, 0.13333333333333183, -0.05396825396808037,
                              0.0218694885283181, -0.00886323534557735, 0.0035921254479696534,
                              -0.0014558109507053411, 0.0005898843923888812, -0.0002385260361392742,
                              9.514406287829865e-05, -3.567392597709144e-05, 1.0938896099319773e-05,
                              -1.935265368692235e-06);
    }

    HALOGEN_FN static V tanh(V x) {
        const V a = magnitude(x), z = a * a;
        const V small = a + a * z * tanh_rest(z), large = 1 - 2 / (exp(2 * a) + 1);
        return flip(a < T(0.7) ? small : large, sign(x));
    }

    /// (atan(t) - t) / t^3 of z = t^2 < 1 / 4.
    HALOGEN_FN static V atan_rest(V z) {
        if constexpr (single)
            return polynomial(z, -0.33333334F, 0.19999875F, -0.142798F, 0.110068806F, -0.08235506F,
                              0.04225686F);
        else
            return polynomial(z, -0.3333333333333333, 0.19999999999999488, -0.14285714285599188,
                              0.11111111100917376, -0.09090908620322523, 0.07692294712540285,
                              -0.06666435677235948, 0.05879578429582425, -0.05240099507994713,
                              0.04628024868570153, -0.03806653672057366, 0.025006503566489507,
                              -0.009215792047089858);
    }

    HALOGEN_FN static V atan2(V y, V x) {
        const V ax = magnitude(x), ay = magnitude(y);
        const V low = ay > ax ? ax : ay, high = ay > ax ? ay : ax;
        // The angle is octants * pi / 4 + atan(t), with |t| at most 1 / 2. Two zeros or two
        // infinities give t = 0. Halving keeps the sum finite.
        const V scale = low > 1 ? T(0.5) : T(1);
        const auto diagonal = low * scale * 2 > high * scale;
        V t = (diagonal ? (low - high) * scale : low) /
              (diagonal ? low * scale + high * scale : high);
        t = low == high ? T(0) : t;
        V octants = diagonal ? T(1) : T(0);
        octants = low == number(infinity_bits) ? T(1) : octants;
        // Reflect in the diagonal, then in the y axis.
        octants = ay > ax ? 2 - octants : octants;
        t = flip(ay > ax ? -t : t, sign(x));
        octants = 2 + flip(octants - 2, sign(x));
        const V z = t * t;
        return flip((octants * Format::octant_high + t) +
                        (octants * Format::octant_low + t * z * atan_rest(z)),
                    sign(y));
    }
};

}  // namespace halogen::detail
