#include <halogen/comm/transport/halo_transport.hpp>

namespace halogen::detail {
namespace {

class BufferedTransport final : public HaloTransport {
public:
    BufferedTransport(const TransportSite& site, Index bytes, RouteMaker make_route)
        : site_(site), buffers_(site.cells, bytes), make_route_(std::move(make_route)) {}

    bool has_room(Index bytes) const override { return bytes <= buffers_.bytes; }
    std::unique_ptr<Route> route(std::span<const Message> sends,
                                 std::span<const Message> receives) override {
        return make_route_(site_, sends, receives, buffers_);
    }

private:
    TransportSite site_;
    MessageBuffers buffers_;
    RouteMaker make_route_;
};

}  // namespace

std::unique_ptr<HaloTransport> make_buffered_transport(const TransportSite& site, Index bytes,
                                                       RouteMaker make_route) {
    return std::make_unique<BufferedTransport>(site, bytes, std::move(make_route));
}

std::unique_ptr<HaloTransport> make_transport(Transport kind, const TransportSite& site,
                                              Index bytes, NcclRanks* nccl) {
    if (site.cells.space() != Space::device) return make_host_transport(site, bytes);
    if (kind == Transport::direct) return make_direct_transport(site, bytes);
    if (kind == Transport::peer) return make_peer_transport(site);
    if (kind == Transport::nccl) return make_nccl_transport(site, bytes, *nccl);
    return make_staged_transport(site, bytes);
}

}  // namespace halogen::detail
