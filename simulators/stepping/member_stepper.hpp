#pragma once

#include <halogen/fields/distributed_fields.hpp>
#include <halogen/simulators/stepping/stepper.hpp>

namespace halogen::detail {

/// Gives a pass that has the arrays of the rank's first member those of another.
void move_to_member(Pass& pass, DistributedFields& fields, int member);

/// Whether each of a CPU's threads should take whole members, which then stay in its cache.
bool threads_take_members(const DistributedFields& fields);

/// Takes each of the rank's members through the passes, by a stepper for one grid. A GPU's takes
/// many in each launch. If threads take members, the stepper must have one thread.
std::unique_ptr<Stepper> make_member_stepper(std::unique_ptr<Stepper> lone, const BoundModel& bound,
                                             DistributedFields& fields);

}  // namespace halogen::detail
