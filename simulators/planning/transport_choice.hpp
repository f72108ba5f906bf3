#pragma once

#include <halogen/fields/distributed_fields.hpp>

namespace halogen::detail {

/// Collective. Has `fields` use the transport that was asked for or, for `automatic`, the one that
/// takes the least time for that exchange. Throws InputError on all ranks if it cannot be had.
void choose_transport(DistributedFields& fields, Transport asked, std::span<const HaloPart> parts);

}  // namespace halogen::detail
