#pragma once

#include <halogen/simulators/model/bound_model.hpp>

namespace halogen::detail {

/// Cuts a launch's box into the part that is further than its pass's reach from every layer, for
/// `beyond`, and parts along the faces, for `near`. Those across x are a multiple of `width` wide,
/// so that they take whole vectors or tiles.
void run_by_layers(const BoundModel& bound, Launch launch, int width, Kernel beyond, Kernel near);

}  // namespace halogen::detail
