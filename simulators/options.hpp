#pragma once

#include <cstdint>
#include <string>

#include <mpi.h>

#include <halogen/comm/transport/transport_kind.hpp>
#include <halogen/core/geometry/geometry.hpp>

namespace halogen {

enum class Backend { automatic, cpu, cuda };

struct Options {
    Coord size{};
    Point spacing{1};  ///< One number holds for all axes.
    Point origin{};    ///< The low corner of the grid.
    double dt = 1;
    std::string boundary{};  ///< As for --boundary. Empty: the model's function, or else fixed:0.
    std::uint64_t seed = 0;
    bool guard = true;  ///< Throws when a cell has become NaN or infinite.

    // How to run. None of these changes the result.
    Backend backend = Backend::automatic;
    int threads = 0;  ///< 0: this rank's share of its cores.
    int depth = 0;    ///< The most steps for one halo exchange; 0: tuned.
    Coord ranks{};    ///< Ranks along each axis; zeros: the layout that costs least.
    Transport transport = Transport::automatic;
    Index balance_every = 0;  ///< Steps between attempts to even out the ranks' work; 0: never.
    MPI_Comm communicator = MPI_COMM_WORLD;
    int device = -1;  ///< The GPU to take; -1: the program's own, or else each of a host's in turn.

    /// So many variants of the model run together, each on its own grid and with the next seed.
    int members = 0;
    /// For the axes that are stretched. They set the spacing and origin there, and a size of 0.
    Edges edges{};
};

}  // namespace halogen
