#pragma once

#include <algorithm>

namespace halogen::detail {

/// The whole numbers from `low` to `high`, both included. It has no defaults and no constructor: in
/// constant arrays, g++ 13 crashes on the first, and with the second lets elements share values.
struct ClosedRange {
    int low, high;

    constexpr void clear() {
        low = 1 << 20;
        high = -low;
    }

    constexpr int size() const { return std::max(high - low + 1, 0); }
    constexpr void add(int value) { add({value, value}); }
    constexpr void add(ClosedRange other) {
        if (other.size() > 0) *this = {std::min(low, other.low), std::max(high, other.high)};
    }
    friend constexpr bool operator==(ClosedRange, ClosedRange) = default;
};

/// Offsets or cells along x, across the rows of a slice, and along the slowest axis. In 2-D a slice
/// is one row.
struct Ranges {
    ClosedRange x, rows, slices;

    friend constexpr bool operator==(Ranges, Ranges) = default;
};

}  // namespace halogen::detail
