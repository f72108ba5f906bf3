#include <algorithm>
#include <set>
#include <tuple>

#include <halogen/comm/links/machine.hpp>

namespace halogen::detail {
namespace {

bool has_a_choice(const RankSite& site) {
    return site.gpu != 0 && (site.asked == Transport::automatic || site.asked == Transport::peer);
}

bool takes_peers(const RankSite& site, const Scheme& scheme) {
    return has_a_choice(site) && (scheme.peers || site.asked == Transport::peer);
}

Transport far_transport(const RankSite& site, const Scheme& scheme) {
    if (site.gpu == 0) return Transport::staged;
    return has_a_choice(site) ? scheme.far : site.asked;
}

bool can_open(const RankSite& site, int other) {
    const int place = other - site.host;
    return place < 64 && (site.unreachable >> place & 1) == 0;
}

/// Empty if NCCL can serve its members.
std::string nccl_fault(const Machine& machine) {
    std::set<std::tuple<int, std::uint64_t, std::uint64_t>> gpus;
    for (const int rank : nccl_members(machine)) {
        const RankSite& site = machine[rank];
        if (!gpus.emplace(site.host, site.gpu, site.nccl_host).second)
            return "the nccl transport needs a GPU for each rank, but some ranks share one: start "
                   "fewer, or take --transport peer";
    }
    return "";
}

}  // namespace

std::vector<int> nccl_members(const Machine& machine) {
    std::vector<int> members;
    for (int rank = 0; rank < std::ssize(machine); ++rank)
        if (far_transport(machine[rank], {false, Transport::nccl}) == Transport::nccl)
            members.push_back(rank);
    return members;
}

std::string refusal_on(const Machine& machine) {
    bool needs_nccl = false;
    for (const RankSite& site : machine) {
        if (site.gpu != 0 && site.asked == Transport::peer && site.unreachable != 0)
            return "the peer transport cannot open the memory of another GPU on the host: the "
                   "GPUs may lack peer access, or the launcher or a container may hide them from "
                   "each other; --transport auto takes what works";
        needs_nccl = needs_nccl || (site.gpu != 0 && site.asked == Transport::nccl);
    }
    return needs_nccl ? nccl_fault(machine) : "";
}

std::vector<Scheme> schemes_for(const Machine& machine) {
    std::vector<Transport> far{Transport::staged};
    if (std::ranges::any_of(machine, &RankSite::mpi_takes_device_pointers))
        far.push_back(Transport::direct);
    if (nccl_fault(machine).empty()) far.push_back(Transport::nccl);
    std::vector<Scheme> schemes;
    for (const Transport kind : far)
        for (const bool peers : {false, true}) schemes.push_back({peers, kind});
    return schemes;
}

Transport link_between(const Machine& machine, const Scheme& scheme, int rank, int neighbour) {
    const RankSite &own = machine[rank], &other = machine[neighbour];
    if (own.host == other.host && takes_peers(own, scheme) && takes_peers(other, scheme) &&
        can_open(own, neighbour) && can_open(other, rank))
        return Transport::peer;
    const Transport far = far_transport(own, scheme);
    const bool works = far == Transport::nccl ? far_transport(other, scheme) == Transport::nccl
                                              : own.mpi_takes_device_pointers;
    return works ? far : Transport::staged;
}

}  // namespace halogen::detail
