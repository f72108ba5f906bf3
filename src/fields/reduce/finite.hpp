#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace halogen::detail {

template <class Real>
bool are_finite(const Real* values, std::size_t count) {
    // Counting has no early exit, so it vectorises.
    return std::count_if(values, values + count, [](Real x) { return !std::isfinite(x); }) == 0;
}

}  // namespace halogen::detail
