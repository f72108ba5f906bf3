#pragma once

#include <cstdint>
#include <type_traits>

#include <halogen/core/macros.hpp>

namespace halogen {

/// An IEEE 754 binary16 number, for fields that should take half the memory of a float. It has no
/// arithmetic of its own: it reads as a float, and a float that it is given rounds to nearest, ties
/// to even. From 65,520 on, that is infinity.
class Half {
public:
    Half() = default;
    HALOGEN_FN Half(float value) : bits_(narrow(value)) {}
    HALOGEN_FN operator float() const { return widen(bits_); }

    HALOGEN_FN Half& operator+=(float other) { return *this = *this + other; }
    HALOGEN_FN Half& operator-=(float other) { return *this = *this - other; }
    HALOGEN_FN Half& operator*=(float other) { return *this = *this * other; }
    HALOGEN_FN Half& operator/=(float other) { return *this = *this / other; }

private:
    /// g++ vectorises no loop that copies a struct to or from memory, even one of a single number.
    friend HALOGEN_FN void halogen_copy(Half& to, const Half& from) { to.bits_ = from.bits_; }

    // On the host these are written out and without branches, since g++ 12 vectorises no loop that
    // converts a _Float16. They use no subnormal float, which would be slow, and their NaN is the
    // GPU's.
    static constexpr std::uint32_t rebias = (127U - 15) << 23, least_normal = rebias + (1U << 23);

    HALOGEN_FN static std::uint32_t bits_of(float x) {
        return __builtin_bit_cast(std::uint32_t, x);
    }
    HALOGEN_FN static float float_of(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

    HALOGEN_FN static std::uint16_t narrow(float value) {
#ifdef __CUDA_ARCH__
        std::uint16_t bits;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        return bits;
#else
        const std::uint32_t all = bits_of(value), size = all & 0x7FFFFFFFU;
        const std::uint32_t normal = (size - rebias + 0xFFF + (size >> 13 & 1)) >> 13;
        // Beside 0.5, a float's last digit is a subnormal Half's.
        const std::uint32_t small = bits_of(float_of(size) + 0.5F) - bits_of(0.5F);
        const std::uint32_t finite = size < least_normal ? small : normal;
        const std::uint32_t rounded = (finite < 0x7C00U ? finite : 0x7C00U) | (all >> 16 & 0x8000U);
        return static_cast<std::uint16_t>(size > 0x7F800000U ? 0x7FFFU : rounded);
#endif
    }

    HALOGEN_FN static float widen(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
#else
        const std::uint32_t all = bits, size = all & 0x7FFFU, normal = (size << 13) + rebias;
        const std::uint32_t small = bits_of(float_of(bits_of(0.5F) + size) - 0.5F);
        const std::uint32_t large = size < 0x7C00U ? normal : 0x7F800000U;
        const std::uint32_t exact = (size < 0x400U ? small : large) | (all & 0x8000U) << 16;
        return float_of(size > 0x7C00U ? 0x7FFFFFFFU : exact);
#endif
    }

    std::uint16_t bits_;
};

namespace detail {

template <class T>
HALOGEN_FN void copy_number(T& to, const T& from) {
    if constexpr (std::is_same_v<T, Half>) halogen_copy(to, from);
#ifndef __CUDA_ARCH__
    else if constexpr (std::is_same_v<T, bool>)  // g++ vectorises no choice by a bool in memory.
        to = *reinterpret_cast<const unsigned char*>(&from) != 0;
#endif
    else
        to = from;
}

}  // namespace detail
}  // namespace halogen
