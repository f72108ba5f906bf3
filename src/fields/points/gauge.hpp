#pragma once

#include <vector>

#include <halogen/core/geometry/clock.hpp>
#include <halogen/fields/points/member_points.hpp>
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
        /// A probe sees what a step's events have written, and `record` does not.
        bool is_probe;
        std::vector<int> members{};  ///< That of each point, if the run has any.

        /// With the same points in each of these members.
        Request in_each(MemberRange some) const {
            return {fields, repeated<Point>(points, some.count()), interpolation, is_probe,
                    members_of_points(some, std::ssize(points))};
        }
    };

    virtual ~Gauge() = default;

    virtual const Request& request() const = 0;
    /// The first step after that one whose values it wants.
    virtual Index next_step(const Clock& clock, Index step) const = 0;
    /// Collective. Readings come in order and in batches, some time after their steps. Every rank
    /// gets all of them.
    virtual void take(Readings readings) = 0;
};

}  // namespace halogen::detail
