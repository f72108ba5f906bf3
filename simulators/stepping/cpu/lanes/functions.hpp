#pragma once

// The operations of numpy.hpp and math.hpp, with the same bits, on vectors.

#include <halogen/core/numerics/special.hpp>
#include <halogen/simulators/stepping/cpu/lanes/vectors.hpp>

namespace halogen::detail::lanes {

/// Integers wrap, which only unsigned ones may in C++.
template <class V>
HALOGEN_FN auto wrapping(V values) {
    if constexpr (std::is_integral_v<Element<V>>)
        return converted<std::make_unsigned_t<Element<V>>>(values);
    else
        return values;
}

template <class V>
HALOGEN_FN V add(V a, V b) {
    return converted<Element<V>>(wrapping(a) + wrapping(b));
}
template <class V>
HALOGEN_FN V subtract(V a, V b) {
    return converted<Element<V>>(wrapping(a) - wrapping(b));
}
template <class V>
HALOGEN_FN V multiply(V a, V b) {
    return converted<Element<V>>(wrapping(a) * wrapping(b));
}

template <class V>
HALOGEN_FN MaskOf<V> less(V a, V b) {
    return by_registers<Element<MaskOf<V>>>([](auto x, auto y) { return x < y; }, a, b);
}
template <class V>
HALOGEN_FN MaskOf<V> at_most(V a, V b) {
    return by_registers<Element<MaskOf<V>>>([](auto x, auto y) { return x <= y; }, a, b);
}
template <class V>
HALOGEN_FN MaskOf<V> equal(V a, V b) {
    return by_registers<Element<MaskOf<V>>>([](auto x, auto y) { return x == y; }, a, b);
}

/// A NaN wins.
template <class V>
HALOGEN_FN V minimum(V a, V b) {
    return where(less(a, b) | ~equal(a, a), a, b);
}
template <class V>
HALOGEN_FN V maximum(V a, V b) {
    return where(less(b, a) | ~equal(a, a), a, b);
}

template <class V>
using Reals = Elementary<Element<V>, V>;

template <class V>
HALOGEN_FN V abs(V x) {
    return Reals<V>::magnitude(x);
}
template <class V>
HALOGEN_FN V copysign(V x, V sign) {
    return Reals<V>::flip(abs(x), Reals<V>::sign(sign));
}

// These are called, not inlined, as a model may have dozens of them.
// NOLINTBEGIN(bugprone-macro-parentheses): `Functions` names a template.
#define HALOGEN_DETAIL_LANES(name, Functions)                                                   \
    template <class V, class... More>                                                           \
    __attribute__((const)) V name##_of_register(V first, More... more) {                        \
        return Functions<Element<V>, V>::name(first, more...);                                  \
    }                                                                                           \
    template <class V, class... More>                                                           \
    HALOGEN_FN V name(V first, More... more) {                                                  \
        return by_registers<Element<V>>([](auto... all) { return name##_of_register(all...); }, \
                                        first, more...);                                        \
    }

// NOLINTEND(bugprone-macro-parentheses)

HALOGEN_DETAIL_LANES(exp, Elementary)
HALOGEN_DETAIL_LANES(log, Elementary)
HALOGEN_DETAIL_LANES(sin, Elementary)
HALOGEN_DETAIL_LANES(cos, Elementary)
HALOGEN_DETAIL_LANES(tanh, Elementary)
HALOGEN_DETAIL_LANES(atan2, Elementary)
HALOGEN_DETAIL_LANES(pow, Powers)
HALOGEN_DETAIL_LANES(cbrt, Powers)
HALOGEN_DETAIL_LANES(tan, Special)
HALOGEN_DETAIL_LANES(asin, Special)
HALOGEN_DETAIL_LANES(acos, Special)
HALOGEN_DETAIL_LANES(atan, Special)
HALOGEN_DETAIL_LANES(sinh, Special)
HALOGEN_DETAIL_LANES(cosh, Special)
HALOGEN_DETAIL_LANES(erf, Special)
HALOGEN_DETAIL_LANES(expm1, Special)
HALOGEN_DETAIL_LANES(log1p, Special)
HALOGEN_DETAIL_LANES(log10, Special)
HALOGEN_DETAIL_LANES(hypot, Special)

#undef HALOGEN_DETAIL_LANES

}  // namespace halogen::detail::lanes
