#pragma once

#include <cstdint>

#include <halogen/core/geometry.hpp>
#include <halogen/core/random.hpp>

namespace halogen {

/// What `prepare` is told.
struct GridInfo : Geometry {
    double dt = 1;
};

template <int Dims, class Medium = void>
struct Site;

/// What `initial` and `medium` are told about a cell.
template <int Dims>
struct Site<Dims, void> {
    Coord position;
    Coord size;
    Point coordinates;  ///< Of the cell's centre, in physical units.
    Point spacing;
    double dt;
    detail::RandomKey key;

    /// Uniform in [0, 1). Each `draw` is an independent number.
    double random(int draw = 0) const { return detail::uniform(key, draw); }
    /// Normal, with mean 0 and variance 1.
    double normal(int draw = 0) const { return detail::normal(key, draw); }
};

/// A Site for an `initial` that depends on the medium.
template <int Dims, class Medium>
struct Site : Site<Dims> {
    Medium medium;
};

}  // namespace halogen
