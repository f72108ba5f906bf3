// Cells on the host: MPI takes the parcels where they are packed.

#include <halogen/comm/transport/mpi_route.hpp>

namespace halogen::detail {
namespace {

class HostRoute final : public MpiRoute {
public:
    using MpiRoute::MpiRoute;

    void start() override { start_all(); }
    void progress() override { test_all(); }
    void finish() override { wait_all(); }
};

class HostTransport final : public HaloTransport {
public:
    HostTransport(const TransportSite& site, Index bytes)
        : ranks_(site.ranks), boxes_(site.cells, bytes) {}

    bool has_room(Index bytes) const override { return bytes <= boxes_.bytes; }
    std::unique_ptr<Route> route(std::span<const Parcel> sends,
                                 std::span<const Parcel> receives) override {
        return std::make_unique<HostRoute>(ranks_, sends, receives, boxes_, boxes_);
    }

private:
    Communicator ranks_;
    Mailboxes boxes_;
};

}  // namespace

std::unique_ptr<HaloTransport> make_host_transport(const TransportSite& site, Index bytes) {
    return std::make_unique<HostTransport>(site, bytes);
}

}  // namespace halogen::detail
