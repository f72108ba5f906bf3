#pragma once

#include <halogen/fields/field_set.hpp>
#include <halogen/simulators/model/bound_model.hpp>

namespace halogen::detail {

/// Collective. Has the reference stepper compute `derived`, or else a step, on a sample of cells,
/// which must have their values. Throws Error on all ranks for a read outside the stencil.
void check_reads(const BoundModel& bound, FieldSet& fields, Index step,
                 const Derived* derived = nullptr, const void* function = nullptr);

}  // namespace halogen::detail
