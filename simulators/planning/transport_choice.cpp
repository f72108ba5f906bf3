#include <cmath>

#include <halogen/core/error.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/simulators/planning/transport_choice.hpp>

namespace halogen::detail {

void choose_transport(DistributedFields& fields, Transport asked, std::span<const HaloPart> parts) {
    const Communicator& all = fields.communicator();
    const Workspace& workspace = fields.domain().workspace;
    all.agree([&] {
        if (asked != Transport::direct || mpi_takes_device_pointers()) return;
        throw InputError(
            "the direct transport needs a CUDA-aware MPI, and this one does not say that it is");
    });
    const auto use = [&](bool direct) {
        allocate_or_refuse(fields.domain(), 0, [&] {
            fields.use_transport(direct ? Transport::direct : Transport::staged);
            fields.reserve_exchange(parts);
        });
    };
    const bool on_device = workspace.space() == Space::device;
    bool direct = on_device && asked == Transport::direct;
    const bool may = on_device && asked == Transport::automatic &&
                     fields.halo().has(Beyond::rank) && mpi_takes_device_pointers();
    if (all.reduce(may ? 1 : 0, MPI_MAX) != 0) {
        const auto seconds = [&](bool try_direct) {
            use(may ? try_direct : direct);
            double least = HUGE_VAL;
            for (int trial = 0; trial < 3; ++trial) {
                const double start = wall_seconds();
                fields.exchange(parts);
                workspace.stream().wait();
                least = std::min(least, all.reduce(wall_seconds() - start, MPI_MAX));
            }
            return least;
        };
        const double staged = seconds(false);
        if (seconds(true) < staged && may) direct = true;
    }
    use(direct);
}

}  // namespace halogen::detail
