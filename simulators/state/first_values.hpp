#pragma once

// The first media and cells of one of the rank's members, computed on the host. These do not
// communicate.

#include <halogen/fields/distributed_fields.hpp>
#include <halogen/simulators/model/bound_model.hpp>

namespace halogen::detail {

void generate_media(const BoundModel& bound, DistributedFields& fields, int member,
                    std::span<const int> media);
/// With their previous levels. They may depend on the media.
void generate_cells(const BoundModel& bound, DistributedFields& fields, int member);
/// For a model that has `initial_previous`.
void generate_previous(const BoundModel& bound, DistributedFields& fields, int member,
                       std::span<const int> levels);

}  // namespace halogen::detail
