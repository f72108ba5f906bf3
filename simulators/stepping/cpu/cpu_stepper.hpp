#pragma once

#include <halogen/simulators/stepping/stepper.hpp>

namespace halogen::detail {

/// Fuses steps in cache, by the order in which it runs single stages on small tiles.
std::unique_ptr<Stepper> make_cpu_stepper(const BoundModel& bound, const Grid& grid, int threads,
                                          bool wraps_in_x);

}  // namespace halogen::detail
