#pragma once

#include <string>

#include <halogen/core/geometry/coord.hpp>

namespace halogen {

/// How a point is shared among the cells around it.
enum class Interpolation {
    nearest,
    linear,
    sinc,  ///< Eight cells along each axis, for waves of four cells or more.
};

struct SourceOptions {
    Interpolation interpolation = Interpolation::sinc;
    Index first_step = 0;  ///< The step that adds the first row of samples.
    std::string name{};    ///< Tells several sources of one field apart.
};

struct RecordOptions {
    Interpolation interpolation = Interpolation::sinc;
};

namespace detail {
inline constexpr Index max_points = 4'000'000;
}

}  // namespace halogen
