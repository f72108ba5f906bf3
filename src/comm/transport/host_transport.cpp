// Cells on the host: MPI takes the messages where they are packed.

#include <halogen/comm/transport/mpi_route.hpp>

namespace halogen::detail {
namespace {

class HostRoute final : public MpiRoute {
public:
    HostRoute(const TransportSite& site, std::span<const Message> sends,
              std::span<const Message> receives, const MessageBuffers& buffers)
        : MpiRoute(site.ranks, sends, receives, buffers, buffers) {}

    void start() override { start_all(); }
    void progress() override { test_all(); }
    void finish() override { wait_all(); }
};

}  // namespace

std::unique_ptr<HaloTransport> make_host_transport(const TransportSite& site, Index bytes) {
    return make_buffered_transport(
        site, bytes, [](const auto&... parts) { return std::make_unique<HostRoute>(parts...); });
}

}  // namespace halogen::detail
