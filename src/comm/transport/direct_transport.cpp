// Cells on a GPU, and an MPI that takes device pointers.

#include <mpi.h>
#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <halogen/comm/transport/mpi_route.hpp>
#include <halogen/storage/device/event.hpp>

namespace halogen::detail {
namespace {

class DirectRoute final : public MpiRoute {
public:
    DirectRoute(const TransportSite& site, std::span<const Parcel> sends,
                std::span<const Parcel> receives, const Mailboxes& boxes)
        : MpiRoute(site.ranks, sends, receives, boxes, boxes), stream_(site.stream) {}

    void start() override { packed_.record(stream_); }

    // The host drives the messages here, after the caller has queued the interior.
    void finish() override {
        // Once this is done, so is the last unpacking, and the inboxes are free.
        packed_.wait();
        start_all();
        wait_all();
    }

private:
    const Stream& stream_;
    Event packed_;
};

class DirectTransport final : public HaloTransport {
public:
    DirectTransport(const TransportSite& site, Index bytes)
        : site_(site), boxes_(site.cells, bytes) {}

    bool has_room(Index bytes) const override { return bytes <= boxes_.bytes; }
    std::unique_ptr<Route> route(std::span<const Parcel> sends,
                                 std::span<const Parcel> receives) override {
        return std::make_unique<DirectRoute>(site_, sends, receives, boxes_);
    }

private:
    TransportSite site_;
    Mailboxes boxes_;
};

}  // namespace

std::unique_ptr<HaloTransport> make_direct_transport(const TransportSite& site, Index bytes) {
    return std::make_unique<DirectTransport>(site, bytes);
}

bool mpi_takes_device_pointers() {
#if defined(MPIX_CUDA_AWARE_SUPPORT)  // Open MPI
    return MPIX_Query_cuda_support() == 1;
#elif defined(MPIX_GPU_SUPPORT_CUDA)  // MPICH and its kin, such as Cray's
    int does = 0;
    check_mpi(MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &does), "MPIX_GPU_query_support");
    return does != 0;
#else
    return false;
#endif
}

}  // namespace halogen::detail
