#pragma once

// The shapes of the fused kernel, and what follows from each.

#include <halogen/simulators/stepping/cuda/fused/dataflow.hpp>

namespace halogen::detail::cuda {

/// A warp covers 32 x `run` cells in x. In 3-D it covers `rows` in y, and a block's warps lie side
/// by side in y; otherwise a block is one warp.
struct Tiling {
    int steps = 0;  ///< 0 if there is no such tiling.
    int run = 2;
    int rows = 1;
    int warps = 1;
    int blocks = 1;  ///< The fewest that should fit a multiprocessor, which caps the registers.
    int ahead = 1;   ///< The next turn's loads start before this level.
    int align = 8;   ///< A tile yields a multiple of so many cells in x.
    /// If not 0, loads start so many turns early instead, and wait in a ring in shared memory.
    int ring = 0;
    /// A model of few numbers is bound by instructions, and has registers and code to spare. Its
    /// loop is unrolled, has separate code for the interior, and mirrors in all its instances.
    bool is_light = false;
};

/// What a tile yields, and where that lies in it.
struct Tile {
    int left, width, top, height;
    int filling;  ///< The turns that only load.
    int warm_up;  ///< All turns but those that yield.
};

template <class Flow>
constexpr Tile tile_of(const Tiling& tiling, const Flow& flow) {
    const int left = round_up(-flow.loaded.x.low, tiling.run);
    int filling = 0;
    for (const int source : {from_previous, from_memory})
        for (int n = 0; n < flow.numbers; ++n)
            for (int row = -flow.row_reach; row < tiling.rows + flow.row_reach; ++row)
                filling = std::max(filling, flow.window(source, n, row, tiling.rows).size() - 1);
    return {left,
            round_down(32 * tiling.run - left - flow.loaded.x.high, tiling.align),
            -flow.computed.rows.low,
            tiling.warps * tiling.rows - (flow.computed.rows.size() - 1),
            filling,
            filling - flow.computed.slices.low + flow.delay[flow.levels - 1]};
}

/// The shared memory of the rows that warps pass to each other before that one.
template <class Flow, class Reads>
constexpr int exchanged_bytes(const Flow& flow, const Reads& reads, const Tiling& tiling,
                              int of_source, int of_n, int of_row) {
    int bytes = 0;
    for (int source = 0; source < flow.levels; ++source) {
        for (int n = 0; n < flow.numbers; ++n) {
            if (flow.exchange(source, n) < 0) continue;
            for (int row = -flow.row_reach; row < tiling.rows + flow.row_reach; ++row) {
                if (source == of_source && n == of_n && row == of_row) return bytes;
                if ((row < 0 || row >= tiling.rows) &&
                    flow.window(source, n, row, tiling.rows).size() > 0)
                    bytes += 32 * tiling.warps * round_up(reads.of[n].bytes * tiling.run, 4);
            }
        }
    }
    return bytes;
}

}  // namespace halogen::detail::cuda
