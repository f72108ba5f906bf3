#pragma once

// Chooses the tiles of the kernel in planes.cuh.

#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail::cuda {

/// What one instance of the kernel needs for a tile of some height.
struct PlaneNeeds {
    int width, rows_per_thread;
    int most_threads, most_height;
    int fixed_bytes, row_bytes;  ///< Of shared memory: for the rim, and for each row.
    int warm_up, members;
    /// The columns and rows that each of the last terms has beyond the tile's. Those are as a rule
    /// the dearest, so each of their cells should have a thread.
    std::vector<Coord> rims{};
};

struct PlaneTile {
    int height, threads, chunk;
};

/// How many shapes there are in 3-D: a block that fills a multiprocessor, one of three quarters of
/// that, and two that share it.
inline constexpr int plane_shapes = 3;

/// For a box of that size, as (x, rows, slices), on the current device.
PlaneTile choose_tile(const PlaneNeeds& needs, Coord size, int shape);

}  // namespace halogen::detail::cuda
