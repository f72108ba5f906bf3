// For cells on a GPU, with any MPI. Chunks pass through pinned memory, so that some are downloaded
// while others are sent and yet others uploaded.

#include <halogen/comm/transport/mpi_route.hpp>
#include <halogen/storage/copy/deep_copy.hpp>
#include <halogen/storage/device/event.hpp>

namespace halogen::detail {
namespace {

/// What all of a transport's routes use in turn.
struct Staging {
    Staging(const TransportSite& where, Index bytes)
        : site(where), device(site.cells, bytes), host(site.host, bytes) {}

    TransportSite site;
    MessageBuffers device, host;
    /// Copies to and from the host, each way at once, beside the stream that steps.
    Stream downloads, uploads;
    Event packed, uploaded;
};

class StagedRoute final : public MpiRoute {
public:
    StagedRoute(Staging& staging, std::span<const Message> sends, std::span<const Message> receives)
        : MpiRoute(staging.site.ranks, sends, receives, staging.device, staging.host),
          staging_(staging),
          downloaded_(this->sends().size()) {}

    void start() override {
        staging_.packed.record(staging_.site.stream);
        staging_.downloads.wait_for(staging_.packed);
        for (std::size_t i = 0; i < sends().size(); ++i) {
            const Chunk& chunk = sends()[i];
            copy_bytes(staging_.host.outbox(chunk), Space::pinned, staging_.device.outbox(chunk),
                       Space::device, chunk.bytes, staging_.downloads);
            downloaded_[i].record(staging_.downloads);
        }
    }

    // The host drives the messages here, after the caller has queued the interior.
    void finish() override {
        // The stream unpacked the last exchange before it packed this one, so the inboxes are free.
        staging_.packed.wait();
        start_receives();
        std::size_t left = receives().size();
        for (int i = 0; i < std::ssize(sends()); ++i) {
            do left -= upload(arrivals(false));
            while (!downloaded_[i].done());
            start_send(i);
        }
        while (left > 0) left -= upload(arrivals(true));
        staging_.uploaded.record(staging_.uploads);
        staging_.site.stream.wait_for(staging_.uploaded);
        wait_all();
    }

private:
    std::size_t upload(std::span<const int> chunks) {
        for (const int i : chunks) {
            const Chunk& chunk = receives()[i];
            copy_bytes(staging_.device.inbox(chunk), Space::device, staging_.host.inbox(chunk),
                       Space::pinned, chunk.bytes, staging_.uploads);
        }
        return chunks.size();
    }

    Staging& staging_;
    std::vector<Event> downloaded_;
};

class StagedTransport final : public HaloTransport {
public:
    StagedTransport(const TransportSite& site, Index bytes) : staging_(site, bytes) {}

    bool has_room(Index bytes) const override { return bytes <= staging_.device.bytes; }
    std::unique_ptr<Route> route(std::span<const Message> sends,
                                 std::span<const Message> receives) override {
        return std::make_unique<StagedRoute>(staging_, sends, receives);
    }

private:
    Staging staging_;
};

}  // namespace

std::unique_ptr<HaloTransport> make_staged_transport(const TransportSite& site, Index bytes) {
    return std::make_unique<StagedTransport>(site, bytes);
}

}  // namespace halogen::detail
