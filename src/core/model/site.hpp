#pragma once

#include <cstdint>

#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/numerics/random.hpp>

namespace halogen {

/// What `prepare` is told.
struct GridInfo : Geometry {
    double dt = 1;
};

namespace detail {

/// A Site's random numbers.
class SiteDraws {
public:
    SiteDraws() = default;
    explicit SiteDraws(const RandomKey& key) : key_(key) {}

    /// Uniform in [0, 1). Each `draw` is an independent number.
    double random(int draw = 0) const { return uniform(key_, draw); }
    /// Normal, with mean 0 and variance 1.
    double normal(int draw = 0) const { return detail::normal(key_, draw); }

private:
    RandomKey key_{};
};

}  // namespace detail

template <int Dims, class Medium = void>
struct Site;

/// What `initial` and `medium` are told about a cell.
template <int Dims>
struct Site<Dims, void> : detail::SiteDraws {
    Coord position;
    Coord size;
    Point coordinates;  ///< Of the cell's centre, in physical units.
    Point spacing;
    double dt;
};

/// A Site for an `initial` that depends on the medium.
template <int Dims, class Medium>
struct Site : Site<Dims> {
    Medium medium;
};

}  // namespace halogen
