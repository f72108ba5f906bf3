#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/comm/transport/message.hpp>
#include <halogen/comm/transport/transport_kind.hpp>
#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

/// Moves one list of messages each way, again and again. Its calls are collective among their
/// ranks.
class Route {
public:
    virtual ~Route() = default;

    /// Call it before the packing.
    virtual void prepare() {}
    /// Where to pack a message before `start`, and where to find one after `finish`: in the space
    /// of the cells.
    virtual std::byte* outbox(const Message& message) = 0;
    virtual std::byte* inbox(const Message& message) = 0;

    /// Call it once the packing has been queued.
    virtual void start() = 0;
    /// Lets the messages move. It does not wait.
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
    virtual std::unique_ptr<Route> route(std::span<const Message> sends,
                                         std::span<const Message> receives) = 0;
};

/// What a transport works with.
struct TransportSite {
    Communicator ranks;
    Pool& cells;           ///< In the space of the cells.
    Pool& host;            ///< Within MPI's reach.
    const Stream& stream;  ///< The one that packs and unpacks.
};

/// Room for messages in some space.
struct MessageBuffers {
    MessageBuffers(Pool& pool, Index bytes)
        : bytes(bytes), out(pool.acquire(bytes)), in(pool.acquire(bytes)) {}

    std::byte* outbox(const Message& message) const {
        return static_cast<std::byte*>(out.data()) + message.offset;
    }
    std::byte* inbox(const Message& message) const {
        return static_cast<std::byte*>(in.data()) + message.offset;
    }

    Index bytes;
    Pool::Block out, in;
};

using RouteMaker =
    std::function<std::unique_ptr<Route>(const TransportSite&, std::span<const Message> sends,
                                         std::span<const Message> receives, const MessageBuffers&)>;

/// A transport whose routes need only a pair of buffers in the space of the cells.
std::unique_ptr<HaloTransport> make_buffered_transport(const TransportSite& site, Index bytes,
                                                       RouteMaker make_route);

class NcclRanks;

/// With room for so many bytes each way. Cells on the host go by MPI, whatever the `kind`.
std::unique_ptr<HaloTransport> make_transport(Transport kind, const TransportSite& site,
                                              Index bytes, NcclRanks* nccl);

// Each kind has a file of its own.
std::unique_ptr<HaloTransport> make_host_transport(const TransportSite& site, Index bytes);
std::unique_ptr<HaloTransport> make_staged_transport(const TransportSite& site, Index bytes);
std::unique_ptr<HaloTransport> make_direct_transport(const TransportSite& site, Index bytes);
std::unique_ptr<HaloTransport> make_peer_transport(const TransportSite& site);
std::unique_ptr<HaloTransport> make_nccl_transport(const TransportSite& site, Index bytes,
                                                   NcclRanks& nccl);

/// Whether the MPI library says that it takes device pointers, as the direct transport needs.
bool mpi_takes_device_pointers();

/// Whether that answer tells about this run, in the `library` that mpi_library names. Up to version
/// 4, Open MPI only repeats how it was built, and crashes if its CUDA support is switched off.
bool cuda_answer_holds_at_run_time(std::string_view library);

}  // namespace halogen::detail
