#pragma once

#include <array>

namespace halogen {

/// What a set of weights `w` approximates, as a sum over k from 1 on, with u at a spacing of 1.
enum class Difference {
    first,      ///< u'(0) by w[k] (u(k) - u(-k)).
    second,     ///< u''(0) by w[0] u(0), and w[k] (u(k) + u(-k)).
    staggered,  ///< u'(0) by w[k] (u(k - 1/2) - u(1/2 - k)).
};

/// The weights of an even order of accuracy. Only the second difference has a w[0] that is not 0.
template <class T, int Order>
constexpr std::array<T, Order / 2 + 1> stencil_weights(Difference kind) {
    static_assert(Order >= 2 && Order % 2 == 0, "The order of a central difference is even.");
    // Lagrange's polynomial in x^2, as one fraction. Its terms are whole numbers, and so exact for
    // as long as a double holds them; past that they are divided early, so as not to overflow.
    const auto keep_in_range = [](double& above, double& below) {
        if (above < 0x1p500) return;
        above /= below;
        below = 1;
    };
    const auto place = [&](int k) { return kind == Difference::staggered ? 2.0 * k - 1 : 1.0 * k; };
    std::array<T, Order / 2 + 1> weights{};
    double centre = 0, centre_below = 1;
    for (int k = 1; k <= Order / 2; ++k) {
        const double x = place(k);
        double above = 1;
        double below = kind == Difference::first ? 2 * x : kind == Difference::second ? x * x : x;
        for (int j = 1; j <= Order / 2; ++j) {
            if (j == k) continue;
            above *= place(j) * place(j);
            below *= place(j) * place(j) - x * x;
            keep_in_range(above, below);
        }
        weights[k] = static_cast<T>(above / below);
        centre = centre * x * x + 2 * centre_below;
        centre_below *= x * x;
        keep_in_range(centre, centre_below);
    }
    if (kind == Difference::second) weights[0] = static_cast<T>(-centre / centre_below);
    return weights;
}

}  // namespace halogen
