#include <thread>

#include <fmt/format.h>

#include <halogen/comm/mpi/launcher.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/simulators/planning/resources/devices.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/device/ipc.hpp>

namespace halogen::detail {
namespace {

auto& claims() { return process_wide<SharedByKey<std::thread::id, const int>>(); }

/// Collective. As DeviceSituation::place.
int place_on_host(const Communicator& all, const Communicator& node, bool wants) {
    const int own = wants ? 1 : 0;
    int up_to_here = 0, world_size = 0, world_rank = 0;
    check_mpi(MPI_Scan(&own, &up_to_here, 1, MPI_INT, MPI_SUM, node.handle()), "MPI_Scan");
    check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &world_size), "MPI_Comm_size");
    check_mpi(MPI_Comm_rank(MPI_COMM_WORLD, &world_rank), "MPI_Comm_rank");
    if (all.size() == world_size) return up_to_here - own;
    // The ranks of other communicators cannot be asked, so only the launcher knows.
    return from_launcher({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",
                          "MV2_COMM_WORLD_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"},
                         world_rank);
}

}  // namespace

int device_for(const DeviceSituation& situation) {
    const auto [visible, place, asked, held, in_use, crowded] = situation;
    if (asked >= visible)
        throw InputError(
            fmt::format("there is no GPU {}: the visible ones are 0 to {}", asked, visible - 1));
    if (asked >= 0 && held >= 0 && asked != held)
        throw InputError(fmt::format(
            "a simulator cannot take GPU {} while another of the same thread has GPU {}", asked,
            held));
    if (asked >= 0 || held >= 0) return std::max(asked, held);
    return in_use >= 0 && !crowded ? in_use : place % visible;
}

int choose_device(const Communicator& all, const Communicator& node, bool wants, int asked) {
    const std::shared_ptr<const int> held = claims().find(std::this_thread::get_id());
    DeviceSituation situation{device_count(), place_on_host(all, node, wants), asked,
                              held ? *held : -1};
    all.agree([&] {
        if (wants) situation.in_use = device_in_use();
    });
    const int on_host = node.reduce(wants ? 1 : 0, MPI_SUM);
    situation.crowded =
        node.reduce(situation.in_use == 0 ? 1 : 0, MPI_SUM) == on_host && on_host > 1;

    int device = -1;
    all.agree([&] {
        if (wants) device = device_for(situation);
    });
    return device;
}

std::shared_ptr<const int> claim_device(const Communicator& all, const Communicator& node,
                                        bool wants, int asked) {
    const int device = choose_device(all, node, wants, asked);
    std::shared_ptr<const int> claim;
    all.agree([&] {
        if (!wants) return;
        claim = claims().share(std::this_thread::get_id(), std::make_shared<const int>(device));
        set_current_device(*claim);
    });
    return claim;
}

}  // namespace halogen::detail
