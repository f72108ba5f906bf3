#pragma once

// The buffers, halos and regions in which a model's fields are stored.

#include <halogen/simulators/planning/round_plan.hpp>

namespace halogen::detail {

/// One for each of the type's pieces, on the grid `whole`, for rounds of up to `max_depth` steps.
/// `fuses` says whether a pass may span several stages. A field with one buffer is updated in
/// place.
std::vector<FieldStorage> plan_storage(const ModelType& type, const Box& whole,
                                       const Boundaries& boundaries, int max_depth, bool fuses);

}  // namespace halogen::detail
