#pragma once

#include <halogen/fields/memory/grid_set.hpp>
#include <halogen/simulators/stepping/stepper.hpp>

namespace halogen::detail {

/// Those of the model's fused kernels that suit so many cells and steps and that the current device
/// can run, the likeliest to be fastest first. `stored` is the length of one array.
std::vector<FusedKernel> usable_fused_kernels(const Kernels& kernels, Index cells, Index stored,
                                              int max_steps);

/// Fuses steps in registers. Its calls queue work on `stream`, and do not wait.
/// `whole` are the periodic axes of which this rank has all.
std::unique_ptr<Stepper> make_cuda_stepper(const BoundModel& bound, const GridSet& grids,
                                           std::vector<FusedKernel> fused, Periodic whole,
                                           const Stream& stream);

}  // namespace halogen::detail
