#pragma once

#include <optional>

#include <halogen/core/geometry/coord.hpp>

namespace halogen {

/// The axes that a reduction goes along. It gives a value for each place on the others.
struct Along {
    bool x = false, y = false, z = false;
    std::optional<Box> box{};  ///< None: the whole grid.
};

namespace detail {

enum class Reduction { sum, count, norm1, norm2, min, max, norm_max, first_non_finite };

}  // namespace detail
}  // namespace halogen
