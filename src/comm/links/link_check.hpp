#pragma once

// A link that opens may still corrupt what it carries, as PCIe peer copies do under an IOMMU.

#include <functional>
#include <string>

#include <halogen/comm/links/links.hpp>
#include <halogen/comm/transport/halo_transport.hpp>

namespace halogen::detail {

/// Collective. Sends a known pattern both ways over each of this rank's links, and makes those that
/// fail staged at both ends. Returns a sentence on this rank's first such link, or nothing. Throws
/// on all ranks if a link fails by the transport that was `asked` for, or fails even when staged.
std::string check_links(Links& links, const Halo& halo, Transport asked, const TransportSite& site,
                        const std::function<decltype(make_transport)>& make = make_transport);

}  // namespace halogen::detail
