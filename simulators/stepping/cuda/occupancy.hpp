#pragma once

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail::cuda {

/// Grants a kernel its shared memory, and tells how many of its blocks the current device runs at
/// once: 0 if it cannot be launched there, or keeps so much in local memory that it is pointless.
int resident_blocks(const void* kernel, int threads, int shared_bytes);

/// The most slices that a tile should yield, if it takes `warm_up` more to start.
int longest_chunk(int travel, int warm_up, bool is_heavy);

/// How many of `slices` slices a tile should yield. Short chunks fill the device's last wave of
/// tiles, but each pays `warm_up` slices more. It is at most `longest`.
int best_chunk(Index columns, int slices, int longest, int warm_up, int capacity);

}  // namespace halogen::detail::cuda
