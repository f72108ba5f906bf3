#include <cstdlib>
#include <set>

#include <halogen/comm/links/links.hpp>
#include <halogen/comm/transport/halo_transport.hpp>
#include <halogen/storage/device/errors.hpp>
#include <halogen/storage/device/ipc.hpp>

namespace halogen::detail {
namespace {

/// Collective. All ranks' values.
template <class T>
std::vector<T> from_all(const Communicator& ranks, const T& own) {
    std::vector<T> all(ranks.size());
    check_mpi(
        MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, ranks.handle()),
        "MPI_Allgather");
    return all;
}

bool fails(const std::function<void()>& work) {
    try {
        work();
        return false;
    } catch (const Error&) {
        return true;
    }
}

/// Collective. Tries to open the device memory of each neighbour on the host, and returns
/// RankSite::unreachable. `first` is the placed number of the host's first rank.
std::uint64_t try_neighbours(const Communicator& node, int first, const Halo& halo, bool offers) {
    struct Offer {
        bool is_meant, is_made;
        IpcHandles handles;
    };
    std::shared_ptr<IpcMemory> sample;
    const bool has_sample = offers && !fails([&] { sample = export_memory(1); });
    const std::vector<Offer> all =
        from_all(node, Offer{offers, has_sample, has_sample ? sample->handles : IpcHandles{}});
    std::set<int> places;
    for (const auto& [direction, rank] : halo.neighbours())
        if (rank >= first && rank < first + std::min(node.size(), 64)) places.insert(rank - first);

    std::uint64_t unreachable = 0;
    for (const int place : places) {
        const Offer& offer = all[place];
        if (offers && offer.is_meant && (!offer.is_made || (place != node.rank() && fails([&] {
                                                                open_memory(offer.handles);
                                                            }))))
            unreachable |= std::uint64_t{1} << place;
    }
    return unreachable;
}

}  // namespace

Transport Links::to(int rank) const {
    const auto found = kinds.find(rank);
    return found == kinds.end() ? Transport::staged : found->second;
}

std::vector<Transport> Links::transports() const {
    std::set<Transport> all;
    for (const auto& [rank, kind] : kinds) all.insert(kind);
    return {all.begin(), all.end()};
}

Machine survey_machine(const RankGroup& ranks, const Halo& halo, bool on_gpu, Transport asked) {
    RankSite site{.host = ranks.placed.rank() - ranks.node.rank(), .asked = asked};
    ranks.all.agree([&] {
        if (!on_gpu) return;
        site.gpu = device_identity();
        site.mpi_takes_device_pointers =
            mpi_takes_device_pointers() &&
            (asked == Transport::direct || cuda_answer_holds_at_run_time(mpi_library()));
    });
    if (const char* name = std::getenv("NCCL_HOSTID"))
        site.nccl_host = std::hash<std::string_view>{}(name);
    site.unreachable =
        try_neighbours(ranks.node, site.host, halo,
                       on_gpu && (asked == Transport::automatic || asked == Transport::peer));
    return from_all(ranks.placed, site);
}

Links links_of(const Machine& machine, const Scheme& scheme, int rank, const Halo& halo) {
    Links links;
    if (machine[rank].gpu == 0) return links;
    for (const auto& [direction, neighbour] : halo.neighbours())
        links.kinds[neighbour] = link_between(machine, scheme, rank, neighbour);
    return links;
}

}  // namespace halogen::detail
