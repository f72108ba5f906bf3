#pragma once

// The operations in which NumPy's result is not that of C++'s operator, for models that come from
// Python. Integers wrap, and no operands are undefined.

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <halogen/core/macros.hpp>

namespace halogen::detail::numpy {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
HALOGEN_FN T add(T a, T b) {
    return static_cast<T>(static_cast<Bits<T>>(a) + static_cast<Bits<T>>(b));
}

template <class T>
HALOGEN_FN T subtract(T a, T b) {
    return static_cast<T>(static_cast<Bits<T>>(a) - static_cast<Bits<T>>(b));
}

template <class T>
HALOGEN_FN T multiply(T a, T b) {
    return static_cast<T>(static_cast<Bits<T>>(a) * static_cast<Bits<T>>(b));
}

template <class T>
HALOGEN_FN T left_shift(T a, T by) {
    return static_cast<std::make_unsigned_t<T>>(by) < 8 * sizeof(T)
               ? static_cast<T>(static_cast<Bits<T>>(a) << by)
               : T{};
}

template <class T>
HALOGEN_FN T right_shift(T a, T by) {
    constexpr int last = 8 * sizeof(T) - 1;
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(by) <= last ? a >> by
                                                                           : a >> last >> 1);
}

/// As static_cast. x86 has no vector instruction for it before AVX-512, and one such cast would
/// keep the whole loop over cells from being vectorised.
template <class Real>
HALOGEN_FN Real to_real(std::int64_t a) {
#if defined(__x86_64__) && !defined(__AVX512DQ__) && !defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<Real, float>) {
        // So as not to round twice, fold the bits that a double may lack into the next one.
        constexpr std::int64_t exact = std::int64_t{1} << 53, low_bits = 0x7ff;
        const std::int64_t folded = (a | ((a & low_bits) + low_bits)) & ~low_bits;
        a = a > exact || a < -exact ? folded : a;
    }
    return static_cast<Real>(static_cast<std::int32_t>(a >> 32) * 0x1p32 +
                             static_cast<std::uint32_t>(a));
#else
    return static_cast<Real>(a);
#endif
}

/// A NaN wins.
template <class T>
HALOGEN_FN T minimum(T a, T b) {
    const T least = a < b ? a : b;
    return a != a ? a : least;  // NOLINT(misc-redundant-expression)
}

template <class T>
HALOGEN_FN T maximum(T a, T b) {
    const T greatest = a > b ? a : b;
    return a != a ? a : greatest;  // NOLINT(misc-redundant-expression)
}

/// It has the sign of `b`. That of an integer and 0 is 0.
template <class T>
HALOGEN_FN T remainder(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        const T rest = std::fmod(a, b);
        return rest == 0 ? std::copysign(T{0}, b) : (b < 0) != (rest < 0) ? rest + b : rest;
    } else if constexpr (std::is_signed_v<T>) {
        const auto rest = static_cast<T>(a % (b == 0 || b == -1 ? 1 : b));
        return static_cast<T>(rest != 0 && (b < 0) != (rest < 0) ? rest + b : rest);
    } else {
        return static_cast<T>(a % (b == 0 ? 1 : b));
    }
}

/// An integer divided by 0 is 0.
template <class T>
HALOGEN_FN T floor_divide(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        const T rest = std::fmod(a, b);
        const T whole = (a - rest) / b - (rest != 0 && (b < 0) != (rest < 0) ? 1 : 0);
        const T below = std::floor(whole);
        return b == 0                   ? a / b
               : whole == 0             ? std::copysign(T{0}, a / b)
               : whole - below > T{0.5} ? below + 1
                                        : below;
    } else if constexpr (std::is_signed_v<T>) {
        if (b == 0 || b == -1) return multiply(a, b);
        return static_cast<T>(a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0));
    } else {
        return static_cast<T>(b == 0 ? 0 : a / b);
    }
}

}  // namespace halogen::detail::numpy
