#pragma once

#include <cstdint>
#include <span>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// The exact sum of doubles, which therefore does not depend on their order. Sums combine by adding
/// their words one by one, with MPI_SUM or atomicAdd. All zeros is the empty sum.
struct ExactSum {
    /// Limb i counts units of 2^(32 i - 1074). Three counts follow the limbs.
    static constexpr int limb_count = 68;
    static constexpr int nan_word = limb_count, plus_infinity_word = limb_count + 1,
                         minus_infinity_word = limb_count + 2, word_count = limb_count + 3;
    /// So many values or normalised sums may be added to normalised words, by other means than
    /// `add`, before the next call of a member.
    static constexpr Index capacity = (Index{1} << 30) - 1;

    Index data[word_count]{};

    /// Calls `add(int word, Index amount)` for each of the at most three words that `value`
    /// changes.
    template <class Add>
    HALOGEN_FN static void split(double value, Add&& add) {
        const auto bits = __builtin_bit_cast(std::uint64_t, value);
        const int exponent = static_cast<int>(bits >> 52) & 0x7FF;
        const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52) - 1);
        const int negative = static_cast<int>(bits >> 63);
        if (exponent == 0x7FF) {
            add(fraction != 0 ? int{nan_word} : plus_infinity_word + negative, Index{1});
            return;
        }
        const std::uint64_t digits = exponent == 0 ? fraction : fraction | std::uint64_t{1} << 52;
        const int place = exponent == 0 ? 0 : exponent - 1, word = place / 32, shift = place % 32;
        const std::uint64_t upper = digits >> (32 - shift);
        const auto low = static_cast<Index>((digits << shift) & 0xFFFFFFFF);
        const auto middle = static_cast<Index>(upper & 0xFFFFFFFF);
        const auto high = static_cast<Index>(upper >> 32);
        if (low != 0) add(word + 0, negative ? -low : low);
        if (middle != 0) add(word + 1, negative ? -middle : middle);
        if (high != 0) add(word + 2, negative ? -high : high);
    }

    /// These two normalise when need be, so any number of calls fit.
    void add(double value) {
        bool full = false;
        split(value, [&](int word, Index amount) {
            constexpr Index limit = Index{1} << 62;
            data[word] += amount;
            full |= data[word] > limit || data[word] < -limit;
        });
        if (full) normalize();
    }
    void add(const ExactSum& other);

    /// For threads that share the sum. It does not normalise: see `capacity`.
    HALOGEN_FN void add_atomically(double value) {
        split(value, [this](int word, Index amount) { add_atomically(word, amount); });
    }
    HALOGEN_FN void add_atomically(int word, Index amount) {
#ifdef __CUDA_ARCH__
        atomicAdd(reinterpret_cast<unsigned long long*>(data + word),
                  static_cast<unsigned long long>(amount));
#else
        __atomic_fetch_add(data + word, amount, __ATOMIC_RELAXED);
#endif
    }

    /// Carries, so that each limb but the last, which has the sign, lies in [0, 2^32).
    void normalize();

    std::span<Index> words() { return data; }

    /// Rounded once, to the nearest or even. Zero is +0; infinities and NaN act as in addition.
    double value() const;
};

/// The fast way to an ExactSum: a thread sums in two doubles, which nearly always hold all digits,
/// and hands on only what does not fit. Several lanes make a vector. An overflow gives NaN.
template <int Lanes = 1>
struct Accumulator {
    double high[Lanes]{}, low[Lanes]{};

    /// Returns the part of `x` that the caller must add to the ExactSum.
    [[nodiscard]] HALOGEN_FN double add(double x, int lane = 0) {
        return two_sum(low[lane], two_sum(high[lane], x));
    }

    /// At the end, calls `spill` with each double that it holds.
    template <class Spill>
    HALOGEN_FN void flush(const Spill& spill) const {
        for (int lane = 0; lane < Lanes; ++lane) {
            spill(high[lane]);
            spill(low[lane]);
        }
    }

private:
    /// Adds `x` to `sum`, and returns the rounding error, as Knuth does.
    HALOGEN_FN static double two_sum(double& sum, double x) {
        const double total = sum + x, taken = total - sum;
        const double error = (sum - (total - taken)) + (x - taken);
        sum = total;
        return error;
    }
};

}  // namespace halogen::detail
