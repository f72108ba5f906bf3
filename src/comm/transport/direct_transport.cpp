// Cells on a GPU, and an MPI that takes device pointers.

#include <charconv>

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
    DirectRoute(const TransportSite& site, std::span<const Message> sends,
                std::span<const Message> receives, const MessageBuffers& buffers)
        : MpiRoute(site.ranks, sends, receives, buffers, buffers), stream_(site.stream) {}

    void start() override { packed_.record(stream_); }

    // The host drives the messages here, after the caller has queued the interior.
    void finish() override {
        // The stream unpacked the last exchange before it packed this one, so the inboxes are free.
        packed_.wait();
        start_all();
        wait_all();
    }

private:
    const Stream& stream_;
    Event packed_;
};

}  // namespace

std::unique_ptr<HaloTransport> make_direct_transport(const TransportSite& site, Index bytes) {
    return make_buffered_transport(
        site, bytes, [](const auto&... parts) { return std::make_unique<DirectRoute>(parts...); });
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

bool cuda_answer_holds_at_run_time(std::string_view library) {
    constexpr std::string_view open_mpi = "Open MPI v";
    if (!library.starts_with(open_mpi)) return library.find("MPICH") != std::string_view::npos;
    int major = 0;
    std::from_chars(library.data() + open_mpi.size(), library.data() + library.size(), major);
    return major >= 5;
}

}  // namespace halogen::detail
