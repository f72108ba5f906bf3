#pragma once

// Time coordinates, by section 4.4 of the CF conventions.

#include <halogen/io/input/formats/conventions.hpp>

namespace halogen::detail {

/// What the numbers on a time axis mean.
struct TimeUnits {
    double seconds = 1;  ///< In one unit.
    /// Dates can be compared if this is the same for both. It is empty if the times are no dates.
    std::string calendar{};
    /// The date of the number 0, in seconds since 1970-01-01 00:00 UTC of that calendar.
    double reference = 0;
    /// The same without calendar and time zone, as checkpoints that name no calendar count it.
    double naive_reference = 0;
};

/// Gives nothing if the unit is no fixed length of time, as a month of a real calendar is not.
std::optional<TimeUnits> time_units(const InputAxis& axis);

}  // namespace halogen::detail
