#pragma once

#include <memory>
#include <span>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/comm/transport/parcel.hpp>
#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

/// Moves one list of parcels each way, again and again. Its calls are collective among their ranks.
class Route {
public:
    virtual ~Route() = default;

    /// Call it before the packing.
    virtual void prepare() {}
    /// Where to pack a parcel before `start`, and where to find one after `finish`: in the space of
    /// the cells.
    virtual std::byte* outbox(const Parcel& parcel) = 0;
    virtual std::byte* inbox(const Parcel& parcel) = 0;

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

    /// Whether it can serve a route with so many bytes one way.
    virtual bool has_room(Index bytes) const = 0;
    /// It does not communicate, but all ranks must make their routes in the same order.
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

/// Room for parcels in some space.
struct Mailboxes {
    Mailboxes(Pool& pool, Index bytes)
        : bytes(bytes), out(pool.acquire(bytes)), in(pool.acquire(bytes)) {}

    std::byte* outbox(const Parcel& parcel) const {
        return static_cast<std::byte*>(out.data()) + parcel.offset;
    }
    std::byte* inbox(const Parcel& parcel) const {
        return static_cast<std::byte*>(in.data()) + parcel.offset;
    }

    Index bytes;
    Pool::Block out, in;
};

class NcclRanks;

// Each has room for so many bytes each way, and a file of its own.
std::unique_ptr<HaloTransport> make_host_transport(const TransportSite& site, Index bytes);
std::unique_ptr<HaloTransport> make_staged_transport(const TransportSite& site, Index bytes);
std::unique_ptr<HaloTransport> make_direct_transport(const TransportSite& site, Index bytes);
std::unique_ptr<HaloTransport> make_peer_transport(const TransportSite& site);
std::unique_ptr<HaloTransport> make_nccl_transport(const TransportSite& site, Index bytes,
                                                   NcclRanks& nccl);

/// Whether the MPI library says that it takes device pointers, as the direct transport needs.
bool mpi_takes_device_pointers();

}  // namespace halogen::detail
