#pragma once

// One stage of a model on a Grid, with its ghosts, on any back end. On the host, these run on the
// calling thread.

#include <halogen/simulators/model/bound_model.hpp>

namespace halogen::detail {

/// Writes the fixed faces' ghosts into every buffer of the cells. Nothing overwrites them.
void fill_fixed_ghosts(const BoundModel& bound, const Grid& grid, const Stream& stream);

/// Fills the mirror and model ghosts that `reader`, a stage or `observing`, will read on `box`.
void fill_live_ghosts(const BoundModel& bound, const Grid& grid, const Pass& pass, const Box& box,
                      int reader, const Stream& stream);

/// A single stage on `box`, with its ghosts and marks. `way` is one of the Kernels'.
void run_stage(const BoundModel& bound, const Grid& grid, const Pass& pass, const Box& box,
               const Stream& stream, int way = 0);

}  // namespace halogen::detail
