// GPUs anywhere: NCCL's kernels move the messages, between the packing and the unpacking.

#include <halogen/comm/transport/nccl_ranks.hpp>

namespace halogen::detail {
namespace {

class NcclRoute final : public Route {
public:
    NcclRoute(NcclRanks& nccl, const TransportSite& site, std::span<const Message> sends,
              std::span<const Message> receives, const MessageBuffers& buffers)
        : nccl_(nccl),
          stream_(site.stream),
          buffers_(buffers),
          sends_(joined_by_peer(sends)),
          receives_(joined_by_peer(receives)) {}

    std::byte* outbox(const Message& message) override { return buffers_.outbox(message); }
    std::byte* inbox(const Message& message) override { return buffers_.inbox(message); }

    void start() override {
        nccl_.send_and_receive(sends_, receives_, buffers_, stream_);
        exchanged_.record(stream_);
    }

    // The host waits here, where it can watch for NCCL's errors. A failed exchange would otherwise
    // hang a later wait, or let a step use halos that never came.
    void finish() override { nccl_.wait_for(exchanged_); }

private:
    NcclRanks& nccl_;
    const Stream& stream_;
    const MessageBuffers& buffers_;
    std::vector<Message> sends_, receives_;
    Event exchanged_;
};

}  // namespace

std::unique_ptr<HaloTransport> make_nccl_transport(const TransportSite& site, Index bytes,
                                                   NcclRanks& nccl) {
    return make_buffered_transport(site, bytes, [&nccl](const auto&... parts) {
        return std::make_unique<NcclRoute>(nccl, parts...);
    });
}

}  // namespace halogen::detail
