// For the GPUs of one host. A rank packs straight into its neighbour's memory, and the neighbour's
// stream waits for an event that follows the packing. CUDA waits for the latest recording of an
// event, so an empty MPI message tells the neighbour that the event has been recorded. No host
// waits for a device.

#include <map>

#include <halogen/comm/transport/halo_transport.hpp>
#include <halogen/storage/device/ipc.hpp>

namespace halogen::detail {
namespace {

/// Each end has two inboxes and two events, which exchanges use in turn. An inbox is free again two
/// exchanges later: its owner unpacked it before the packing that the sender has since waited for.
struct PeerLink {
    Index bytes_in = 0, bytes_out = 0;  ///< Of one inbox, here and there.
    std::shared_ptr<IpcMemory> own, theirs;
    bool is_open = false;
    int turn = 0;
};

class PeerRoute final : public Route {
public:
    struct End {
        PeerLink* link = nullptr;
        Index first_out = 0, first_in = 0;  ///< The offsets of its first messages.
    };

    PeerRoute(const TransportSite& site, std::map<int, End> ends)
        : site_(site), ends_(std::move(ends)) {}

    void prepare() override {
        open_links();
        for (const auto& [peer, end] : ends_) end.link->turn ^= 1;
    }

    std::byte* outbox(const Message& message) override {
        const auto& [link, first_out, first_in] = ends_.at(message.peer);
        return link->theirs->data + link->turn * link->bytes_out + (message.offset - first_out);
    }

    std::byte* inbox(const Message& message) override {
        const auto& [link, first_out, first_in] = ends_.at(message.peer);
        return link->own->data + link->turn * link->bytes_in + (message.offset - first_in);
    }

    void start() override {
        for (const auto& [peer, end] : ends_) {
            end.link->own->events[end.link->turn].record(site_.stream);
            send_and_receive(peer, nullptr, nullptr, 0);
        }
    }

    void finish() override {
        wait_for_requests();
        for (const auto& [peer, end] : ends_)
            site_.stream.wait_for(end.link->theirs->events[end.link->turn]);
    }

private:
    void open_links() {
        std::map<int, IpcHandles> received;
        for (const auto& [peer, end] : ends_)
            if (!end.link->is_open)
                send_and_receive(peer, &end.link->own->handles, &received[peer],
                                 sizeof(IpcHandles));
        if (received.empty()) return;
        site_.stream.wait();  // It may be using what is now closed.
        wait_for_requests();
        for (const auto& [peer, handles] : received) {
            PeerLink& link = *ends_.at(peer).link;
            link.theirs = peer == site_.ranks.rank() ? link.own : open_memory(handles);
            link.is_open = true;
        }
    }

    void send_and_receive(int peer, const void* out, void* in, int bytes) {
        const MPI_Comm ranks = site_.ranks.handle();
        check_mpi(MPI_Irecv(in, bytes, MPI_BYTE, peer, 0, ranks, &requests_.emplace_back()),
                  "MPI_Irecv");
        check_mpi(MPI_Isend(out, bytes, MPI_BYTE, peer, 0, ranks, &requests_.emplace_back()),
                  "MPI_Isend");
    }

    void wait_for_requests() {
        check_mpi(
            MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
            "MPI_Waitall");
        requests_.clear();
    }

    const TransportSite& site_;
    std::map<int, End> ends_;
    std::vector<MPI_Request> requests_;
};

class PeerTransport final : public HaloTransport {
public:
    explicit PeerTransport(TransportSite site) : site_(std::move(site)) {}

    bool has_room(Index /*bytes*/) const override { return true; }

    std::unique_ptr<Route> route(std::span<const Message> sends,
                                 std::span<const Message> receives) override {
        std::map<int, std::array<Message, 2>> joined;
        for (const Message& all : joined_by_peer(sends)) joined[all.peer][0] = all;
        for (const Message& all : joined_by_peer(receives)) joined[all.peer][1] = all;
        std::map<int, PeerRoute::End> ends;
        for (const auto& [peer, both] : joined) {
            make_room(links_[peer], both[0].bytes, both[1].bytes);
            ends[peer] = {&links_[peer], both[0].offset, both[1].offset};
        }
        return std::make_unique<PeerRoute>(site_, std::move(ends));
    }

private:
    // Both ends know both sizes, so they find the link too small at the same time.
    void make_room(PeerLink& link, Index out, Index in) const {
        if (out <= link.bytes_out && in <= link.bytes_in) return;
        site_.stream.wait();  // It may be unpacking.
        constexpr Index alignment = 256;
        link.bytes_out = std::max(link.bytes_out, ceil_div(out, alignment) * alignment);
        link.bytes_in = std::max(link.bytes_in, ceil_div(in, alignment) * alignment);
        link.own = export_memory(2 * link.bytes_in);
        link.is_open = false;
    }

    TransportSite site_;
    std::map<int, PeerLink> links_;
};

}  // namespace

std::unique_ptr<HaloTransport> make_peer_transport(const TransportSite& site) {
    return std::make_unique<PeerTransport>(site);
}

}  // namespace halogen::detail
