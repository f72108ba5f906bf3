#pragma once

// One thread's share of a reduction, the same on host and device. Every reduction is an exact sum
// or the least of some integer keys, so none depends on the order of the cells.

#include <cmath>
#include <limits>

#include <halogen/core/numerics/exact_sum.hpp>
#include <halogen/fields/reduce/reduction.hpp>

namespace halogen::detail {

inline constexpr Index no_key = std::numeric_limits<Index>::max();
inline constexpr Index nan_key = std::numeric_limits<Index>::min();

struct Totals {
    ExactSum sum;
    Index least = no_key;

    void add(const Totals& other) {
        sum.add(other.sum);
        least = std::min(least, other.least);
    }
};

HALOGEN_FN constexpr bool is_sum(Reduction kind) { return kind <= Reduction::norm2; }

/// Maps a double's bits to an integer of the same order, with -0 below +0. It is its own inverse.
HALOGEN_FN constexpr Index ordered(Index bits) { return bits < 0 ? bits ^ no_key : bits; }

/// `spill` adds a double to the ExactSum that takes the result.
template <class Spill>
class Partial {
public:
    HALOGEN_FN Partial(Reduction kind, Spill spill) : kind_(kind), spill_(spill) {}

    /// `cell` is the value's place in the whole grid.
    template <class T>
    HALOGEN_FN void add(T value, Index cell) {
        if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
            if (kind_ == Reduction::sum) {  // A double holds each half exactly.
                accumulate(static_cast<double>(value >> 32) * 0x1p32);
                accumulate(static_cast<double>(value & 0xFFFFFFFF));
                return;
            }
        }
        const auto x = static_cast<double>(value);
        // clang-format off
        switch (kind_) {
            case Reduction::sum:      return accumulate(x);
            case Reduction::count:    sum_.high[0] += x != 0 ? 1 : 0; return;
            case Reduction::norm1:    return accumulate(std::fabs(x));
            case Reduction::norm2:    return accumulate(x * x);
            case Reduction::min:      return keep(key_of(x));
            case Reduction::max:      return keep(key_of(-x));
            case Reduction::norm_max: return keep(key_of(-std::fabs(x)));
            default:                  return keep(std::fabs(x) < HUGE_VAL ? Index{no_key} : cell);
        }
        // clang-format on
    }

    /// Spills the rest of the sum, and returns the least key.
    HALOGEN_FN Index finish() {
        sum_.flush(spill_);
        return least_;
    }

private:
    HALOGEN_FN static Index key_of(double x) {
        return x != x ? Index{nan_key} : ordered(__builtin_bit_cast(Index, x));
    }

    HALOGEN_FN void keep(Index key) { least_ = key < least_ ? key : least_; }

    HALOGEN_FN void accumulate(double x) {
        constexpr double cannot_overflow = 0x1p960;
        if (std::fabs(x) < cannot_overflow) x = sum_.add(x);
        if (x != 0) spill_(x);
    }

    Reduction kind_;
    Spill spill_;
    Accumulator<> sum_;
    Index least_ = no_key;
};

}  // namespace halogen::detail
