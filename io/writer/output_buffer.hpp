#pragma once

#include <cstddef>

namespace halogen {

/// Bounds the host memory in which this rank's output waits to be written; a run that fills it
/// waits for the disk. 0, the default, is an eighth of this rank's share of the memory
/// that its job may use on its machine.
void set_output_buffer(std::size_t bytes);

namespace detail {

/// Switches for Halogen's own tests and benchmarks. Set them alike on all ranks.
struct OutputSwitches {
    /// The most that one rank reads or writes in one call. MPI-IO fails above 2 GiB.
    std::size_t slab_bytes = std::size_t{32} << 20;
    bool through_rank_0 = false;  ///< Writes as with a serial HDF5.
};

OutputSwitches& output_switches();

}  // namespace detail
}  // namespace halogen
