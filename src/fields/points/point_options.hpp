#pragma once

#include <optional>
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
    /// The step that adds the first row of samples. By default it is the next step that is taken,
    /// and in a program's `sources` it is step 0.
    std::optional<Index> first_step{};
    std::string name{};  ///< Tells several sources of one field apart.
};

struct RecordOptions {
    Interpolation interpolation = Interpolation::sinc;
};

namespace detail {
inline constexpr Index max_points = 4'000'000;
}

}  // namespace halogen
