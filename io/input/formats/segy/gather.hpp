#pragma once

#include <functional>
#include <string>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// Traces to write as SEG-Y.
struct Gathered {
    std::vector<std::string> description;  ///< Lines for the text header.
    int samples;
    double microseconds;                                ///< Between them.
    double delay;                                       ///< Of the first, in milliseconds.
    std::vector<Point> places;                          ///< With the depth as z.
    std::function<void(Index trace, float* out)> read;  ///< It is asked for each in turn.
};

/// With IEEE floats, in revision 1 if that can hold the number of samples and their interval, and
/// otherwise in revision 2. The file appears completely or not at all.
void write_segy(const std::string& path, const Gathered& gather);

}  // namespace halogen::detail
