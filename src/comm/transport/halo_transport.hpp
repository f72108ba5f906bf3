#pragma once

#include <memory>
#include <span>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/comm/transport/parcel.hpp>
#include <halogen/comm/transport/transport_kind.hpp>
#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

/// Moves one list of parcels each way, again and again.
class Route {
public:
    virtual ~Route() = default;

    /// Where to pack a parcel before `start`, and where to find one after `finish`: in the space of
    /// the cells.
    virtual std::byte* outbox(int parcel) = 0;
    virtual std::byte* inbox(int parcel) = 0;

    /// Call it once the packing has been queued.
    virtual void start() = 0;
    /// Lets the parcels move. It does not wait.
    virtual void progress() {}
    /// Work queued after it sees what has come, and may pack again.
    virtual void finish() = 0;
};

/// A way to move packed halos. Its routes run one at a time, and must not outlive it.
class HaloTransport {
public:
    virtual ~HaloTransport() = default;

    virtual std::unique_ptr<Route> route(std::span<const Parcel> sends,
                                         std::span<const Parcel> receives) = 0;
};

/// What a transport works with.
struct TransportSite {
    Communicator ranks;
    Pool& cells;           ///< In the space of the cells.
    Pool& host;            ///< Within MPI's reach.
    const Stream& stream;  ///< The one that packs and unpacks.
};

// Each has room for so many bytes each way, and a file of its own.
std::unique_ptr<HaloTransport> make_host_transport(const TransportSite& site, Index bytes);
std::unique_ptr<HaloTransport> make_staged_transport(const TransportSite& site, Index bytes);
std::unique_ptr<HaloTransport> make_direct_transport(const TransportSite& site, Index bytes);

/// Cells on the host have one way to go, whatever the kind.
inline std::unique_ptr<HaloTransport> make_transport(Transport kind, const TransportSite& site,
                                                     Index bytes) {
    if (site.cells.space() != Space::device) return make_host_transport(site, bytes);
    return kind == Transport::direct ? make_direct_transport(site, bytes)
                                     : make_staged_transport(site, bytes);
}

/// Whether the MPI library says that it takes device pointers, as the direct transport needs.
bool mpi_takes_device_pointers();

}  // namespace halogen::detail
