// GPUs anywhere: NCCL's kernels move the parcels, between the packing and the unpacking.

#include <halogen/comm/transport/nccl_ranks.hpp>

namespace halogen::detail {
namespace {

class NcclRoute final : public Route {
public:
    NcclRoute(NcclRanks& nccl, const Stream& stream, const Mailboxes& boxes,
              std::span<const Parcel> sends, std::span<const Parcel> receives)
        : nccl_(nccl),
          stream_(stream),
          boxes_(boxes),
          sends_(bundled(sends)),
          receives_(bundled(receives)) {}

    std::byte* outbox(const Parcel& parcel) override { return boxes_.outbox(parcel); }
    std::byte* inbox(const Parcel& parcel) override { return boxes_.inbox(parcel); }

    void start() override {
        nccl_.trade(sends_, receives_, boxes_, stream_);
        traded_.record(stream_);
    }

    // Only this wait watches for failures. With it, no other can be held up by one, and no step is
    // taken with halos that never came.
    void finish() override { nccl_.wait_for(traded_); }

private:
    NcclRanks& nccl_;
    const Stream& stream_;
    const Mailboxes& boxes_;
    std::vector<Parcel> sends_, receives_;
    Event traded_;
};

class NcclTransport final : public HaloTransport {
public:
    NcclTransport(const TransportSite& site, Index bytes, NcclRanks& nccl)
        : nccl_(nccl), stream_(site.stream), boxes_(site.cells, bytes) {}

    bool has_room(Index bytes) const override { return bytes <= boxes_.bytes; }
    std::unique_ptr<Route> route(std::span<const Parcel> sends,
                                 std::span<const Parcel> receives) override {
        return std::make_unique<NcclRoute>(nccl_, stream_, boxes_, sends, receives);
    }

private:
    NcclRanks& nccl_;
    const Stream& stream_;
    Mailboxes boxes_;
};

}  // namespace

std::unique_ptr<HaloTransport> make_nccl_transport(const TransportSite& site, Index bytes,
                                                   NcclRanks& nccl) {
    return std::make_unique<NcclTransport>(site, bytes, nccl);
}

}  // namespace halogen::detail
