#pragma once

// Several divisions at once, each with the bits of `/`, for models that come from Python.
//
// A GPU divides by a reciprocal and two corrections, and then branches to slower code in case a
// value was extreme. Those branches take a third of the time, and keep divisions from overlapping.
// Here the same arithmetic has one branch for all of them.

#include <cmath>

#include <halogen/core/macros.hpp>

namespace halogen::detail {

template <int Count>
struct Floats {
    float of[Count];
};

#ifdef __CUDA_ARCH__
/// Zeros are common, and `/` is slow for them.
template <int Count>
__device__ __noinline__ Floats<Count> rare_quotients(Floats<Count> a, Floats<Count> b) {
    HALOGEN_UNROLL
    for (int i = 0; i < Count; ++i)
        a.of[i] = a.of[i] == 0 && std::abs(b.of[i]) > 0 ? a.of[i] * std::copysign(1.0F, b.of[i])
                                                        : a.of[i] / b.of[i];
    return a;
}
#endif

/// A bit of `Modest` says that the numerator in that place lies between 2^-20 and 2^20 in size.
template <unsigned Modest, int Count>
HALOGEN_FN Floats<Count> quotients(const Floats<Count>& a, const Floats<Count>& b) {
    Floats<Count> q;
#ifdef __CUDA_ARCH__
    // The result is right if nothing below is subnormal or infinite. An infinity makes it NaN.
    constexpr float least = 0x1p-100F;
    bool are_right = true;
    HALOGEN_UNROLL
    for (int i = 0; i < Count; ++i) {
        float rough;
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(b.of[i]));
        const float inverse = std::fma(rough, std::fma(-b.of[i], rough, 1.0F), rough);
        const float guess = a.of[i] * inverse;
        q.of[i] = std::fma(inverse, std::fma(-b.of[i], guess, a.of[i]), guess);
        are_right &= std::abs(q.of[i]) >= least;
        if ((Modest >> i & 1) == 0)
            are_right &= (std::abs(a.of[i]) >= least) & (std::abs(rough) >= least);
    }
    if (__builtin_expect(!are_right, 0)) q = rare_quotients(a, b);
#else
    for (int i = 0; i < Count; ++i) q.of[i] = a.of[i] / b.of[i];
#endif
    return q;
}

}  // namespace halogen::detail
