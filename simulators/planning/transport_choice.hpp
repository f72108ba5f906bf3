#pragma once

#include <halogen/fields/distributed_fields.hpp>

namespace halogen::detail {

/// Collective. Gives `fields` links of the transport that was asked for. Where that leaves a
/// choice, they are those that take the least time for that exchange. Each link is tested first.
/// Throws on all ranks if the transport cannot be had.
void choose_transport(DistributedFields& fields, Transport asked, std::span<const HaloPart> parts);

}  // namespace halogen::detail
