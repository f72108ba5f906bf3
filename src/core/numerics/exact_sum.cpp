#include <bit>
#include <cmath>
#include <limits>

#include <halogen/core/numerics/exact_sum.hpp>

namespace halogen::detail {

void ExactSum::add(const ExactSum& other) {
    ExactSum term = other;
    term.normalize();
    for (int i = 0; i < word_count; ++i) data[i] += term.data[i];
    normalize();
}

void ExactSum::normalize() {
    for (int i = 0; i + 1 < limb_count; ++i) {
        data[i + 1] += data[i] >> 32;
        data[i] &= 0xFFFFFFFF;
    }
}

double ExactSum::value() const {
    using Limits = std::numeric_limits<double>;
    const bool above = data[plus_infinity_word] != 0, below = data[minus_infinity_word] != 0;
    if (data[nan_word] != 0 || (above && below)) return Limits::quiet_NaN();
    if (above || below) return above ? Limits::infinity() : -Limits::infinity();

    ExactSum size = *this;
    size.normalize();
    const double sign = size.data[limb_count - 1] < 0 ? -1 : 1;
    if (sign < 0) {
        for (Index& limb : size.data) limb = -limb;
        size.normalize();
    }
    int top = limb_count - 1;
    if (size.data[top] != 0) return sign * Limits::infinity();
    while (top > 0 && size.data[top] == 0) --top;

    const auto bit = [&](int i) { return size.data[i / 32] >> i % 32 & 1; };
    const auto top_width = std::bit_width(static_cast<std::uint64_t>(size.data[top]));
    const int width = 32 * top + static_cast<int>(top_width);
    const int dropped = std::max(width - Limits::digits, 0);
    Index digits = 0;
    for (int i = width - 1; i >= dropped; --i) digits = 2 * digits + bit(i);
    if (dropped > 0 && bit(dropped - 1) != 0) {
        Index round_up = digits & 1;
        for (int i = 0; i < dropped - 1; ++i) round_up |= bit(i);
        digits += round_up;
    }
    return sign * std::ldexp(static_cast<double>(digits), dropped - 1074);
}

}  // namespace halogen::detail
