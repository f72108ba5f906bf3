#pragma once

// Elementary functions with the same bits on every back end, within 2 ulp of the true value
// unless their comments say otherwise.

#include <type_traits>

#include <halogen/core/numerics/special.hpp>

namespace halogen {
namespace detail {

/// Floats stay floats; integers and mixtures are computed in double, as by the standard library.
template <class... T>
    requires(... && (std::is_arithmetic_v<T> && !std::is_same_v<T, long double>))
using Real = std::conditional_t<(... && std::is_same_v<T, float>), float, double>;

}  // namespace detail

/// Zeros, infinities and NaN give what the C library gives.
namespace math {

inline constexpr double pi = 3.141592653589793;

template <class T>
HALOGEN_FN detail::Real<T> exp(T x) {
    return detail::Elementary<detail::Real<T>>::exp(x);
}

template <class T>
HALOGEN_FN detail::Real<T> log(T x) {
    return detail::Elementary<detail::Real<T>>::log(x);
}

/// Within 2 ulp for |x| up to 1.6e9. From there to 2^48 the error is that of moving x by 2^-52 of
/// itself; larger finite arguments count as 0.
template <class T>
HALOGEN_FN detail::Real<T> sin(T x) {
    return detail::Elementary<detail::Real<T>>::sin(x);
}

/// Over the same range as `sin`.
template <class T>
HALOGEN_FN detail::Real<T> cos(T x) {
    return detail::Elementary<detail::Real<T>>::cos(x);
}

template <class T>
HALOGEN_FN detail::Real<T> tanh(T x) {
    return detail::Elementary<detail::Real<T>>::tanh(x);
}

template <class Y, class X>
HALOGEN_FN detail::Real<Y, X> atan2(Y y, X x) {
    return detail::Elementary<detail::Real<Y, X>>::atan2(y, x);
}

/// Within 1 ulp, so exact wherever the true value can be held.
template <class X, class Y>
HALOGEN_FN detail::Real<X, Y> pow(X x, Y y) {
    return detail::Powers<detail::Real<X, Y>>::pow(x, y);
}

/// Within 1 ulp, as `pow`.
template <class T>
HALOGEN_FN detail::Real<T> cbrt(T x) {
    return detail::Powers<detail::Real<T>>::cbrt(x);
}

/// Within 3 ulp, over the same range as `sin`.
template <class T>
HALOGEN_FN detail::Real<T> tan(T x) {
    return detail::Special<detail::Real<T>>::tan(x);
}

/// Within 3 ulp.
template <class T>
HALOGEN_FN detail::Real<T> asin(T x) {
    return detail::Special<detail::Real<T>>::asin(x);
}

template <class T>
HALOGEN_FN detail::Real<T> acos(T x) {
    return detail::Special<detail::Real<T>>::acos(x);
}

template <class T>
HALOGEN_FN detail::Real<T> atan(T x) {
    return detail::Special<detail::Real<T>>::atan(x);
}

template <class T>
HALOGEN_FN detail::Real<T> sinh(T x) {
    return detail::Special<detail::Real<T>>::sinh(x);
}

template <class T>
HALOGEN_FN detail::Real<T> cosh(T x) {
    return detail::Special<detail::Real<T>>::cosh(x);
}

template <class T>
HALOGEN_FN detail::Real<T> erf(T x) {
    return detail::Special<detail::Real<T>>::erf(x);
}

/// exp(x) - 1, also where x is tiny.
template <class T>
HALOGEN_FN detail::Real<T> expm1(T x) {
    return detail::Special<detail::Real<T>>::expm1(x);
}

/// log(1 + x), also where x is tiny.
template <class T>
HALOGEN_FN detail::Real<T> log1p(T x) {
    return detail::Special<detail::Real<T>>::log1p(x);
}

/// Within 1 ulp, so that a power of ten gives a whole number.
template <class T>
HALOGEN_FN detail::Real<T> log10(T x) {
    return detail::Special<detail::Real<T>>::log10(x);
}

/// sqrt(x * x + y * y), also where a square would overflow or vanish.
template <class X, class Y>
HALOGEN_FN detail::Real<X, Y> hypot(X x, Y y) {
    return detail::Special<detail::Real<X, Y>>::hypot(x, y);
}

}  // namespace math
}  // namespace halogen
