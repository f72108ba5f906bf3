#pragma once

#include <vector>

#include <halogen/core/geometry/clock.hpp>
#include <halogen/fields/points/point_options.hpp>

namespace halogen::detail {

struct Readings {
    std::vector<Index> steps;
    std::vector<double> times;
    std::vector<std::vector<std::byte>> values;  ///< For each field, (step, point, component).
};

/// Asks a simulation for some fields at some points, for as long as it lives.
class Gauge {
public:
    struct Request {
        std::vector<int> fields;
        std::vector<Point> points;
        Interpolation interpolation;
        /// A probe sees what a step's events have written, and its nearest cell is the one that
        /// holds the point, wherever the field's values lie.
        bool is_probe;
    };

    virtual ~Gauge() = default;

    virtual const Request& request() const = 0;
    /// The first step after that one whose values it wants.
    virtual Index next_step(const Clock& clock, Index step) const = 0;
    /// Collective. They come in order, in batches, some time after their steps, and whole on all
    /// ranks.
    virtual void take(Readings readings) = 0;
};

}  // namespace halogen::detail
