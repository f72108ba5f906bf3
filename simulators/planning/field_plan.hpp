#pragma once

// All that follows from a model's access table: its buffers, and what its exchanges carry.

#include <halogen/fields/field_layout.hpp>
#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

/// Cell's fields, then Medium's, for rounds of up to `max_depth` steps. `fuses` says whether a pass
/// may span several steps. A field with one buffer is updated in place.
std::vector<FieldStorage> plan_storage(const ModelType& type, const Boundaries& boundaries,
                                       int max_depth, bool fuses);

/// What a round of so many steps needs of the neighbours' cells, at its start.
std::vector<HaloPart> halo_for_round(const ModelType& type, const Boundaries& boundaries,
                                     int steps);
/// What `output` and the functions of reductions need of them.
std::vector<HaloPart> halo_for_observers(const ModelType& type);
/// What all rounds and observers need of the neighbours' media.
std::vector<HaloPart> halo_for_media(const ModelType& type, const Boundaries& boundaries,
                                     int max_depth);

}  // namespace halogen::detail
