#pragma once

// A model's first media and cells, computed on the host. These do not communicate.

#include <halogen/fields/distributed_fields.hpp>
#include <halogen/simulators/model/bound_model.hpp>

namespace halogen::detail {

void generate_media(const BoundModel& bound, DistributedFields& fields, std::span<const int> media);
/// With their previous levels. They may depend on the media.
void generate_cells(const BoundModel& bound, DistributedFields& fields);
/// For a model that has `initial_previous`.
void generate_previous(const BoundModel& bound, DistributedFields& fields,
                       std::span<const int> levels);

}  // namespace halogen::detail
