#pragma once

#include <halogen/simulators/stepping/stepper.hpp>

namespace halogen::detail {

/// Fuses steps in cache, by the order in which it runs single stages on small tiles. The rank has
/// all of the periodic axes in `whole`.
std::unique_ptr<Stepper> make_cpu_stepper(const BoundModel& bound, const Grid& grid, int threads,
                                          Periodic whole);

}  // namespace halogen::detail
