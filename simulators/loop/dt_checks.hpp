#pragma once

#include <halogen/simulators/state/model_fields.hpp>

namespace halogen::detail {

/// Collective. Throws InputError unless the run can go on with that time step; or Error, if that is
/// because its cells have blown up.
void check_new_dt(ModelFields& fields, const RunRecord& run, double dt);

}  // namespace halogen::detail
