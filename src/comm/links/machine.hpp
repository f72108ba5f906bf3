#pragma once

// Which transport can serve which pair of ranks. It all follows from a description, so it can be
// tested for machines that are not at hand.

#include <cstdint>
#include <string>
#include <vector>

#include <halogen/comm/transport/transport_kind.hpp>

namespace halogen::detail {

/// Where a rank runs, and what it can do there.
struct RankSite {
    int host = 0;                 ///< The host's lowest rank. Its ranks are consecutive.
    std::uint64_t gpu = 0;        ///< As from device_identity; 0 on a CPU.
    std::uint64_t nccl_host = 0;  ///< Ranks that NCCL_HOSTID tells apart may share a GPU.
    /// A bit for each of the first 64 ranks of its host that is a neighbour, and whose device
    /// memory it cannot open.
    std::uint64_t unreachable = 0;
    Transport asked = Transport::automatic;
    bool mpi_takes_device_pointers = false;  ///< For certain, or on the word of a user who asks.
};

using Machine = std::vector<RankSite>;

/// The transports of those ranks that have not asked for a particular one.
struct Scheme {
    bool peers;     ///< Within a host.
    Transport far;  ///< Otherwise: staged, direct or nccl.

    friend bool operator==(const Scheme&, const Scheme&) = default;
};

/// The ranks that may use NCCL.
std::vector<int> nccl_members(const Machine& machine);

/// Why a transport that was asked for by name cannot be had; empty if all can.
std::string refusal_on(const Machine& machine);

/// The schemes that may work, starting with the most portable. Several may give the same links.
std::vector<Scheme> schemes_for(const Machine& machine);

/// What serves `rank`'s end of a link. Both ends are peer, or nccl, or neither.
Transport link_between(const Machine& machine, const Scheme& scheme, int rank, int neighbour);

}  // namespace halogen::detail
