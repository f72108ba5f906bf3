#pragma once

// The cells beyond the faces of the grid that are not periodic, on any back end.

#include <halogen/simulators/rules.hpp>

namespace halogen::detail {

/// Writes the fixed faces' ghosts into every level. Nothing overwrites them.
void fill_fixed_ghosts(const Rules& rules, const Grid& grid, const Stream& stream);

/// Mirrors the media into their ghosts. Their halos must be filled.
void mirror_media(const Rules& rules, const Grid& grid, const Stream& stream);

/// Fills the mirror and model ghosts that a single stage on `box` will read.
void fill_live_ghosts(const Rules& rules, const Grid& grid, const Pass& pass, const Box& box,
                      const Stream& stream);

/// A single stage on `box`, with its ghosts. On the host it runs on the calling thread.
void run_stage(const Rules& rules, const Grid& grid, const Pass& pass, const Box& box,
               const Stream& stream);

}  // namespace halogen::detail
