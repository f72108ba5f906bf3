#pragma once

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail::cuda {

/// The most slices that a tile should yield, if it takes `warm_up` more to start.
int longest_chunk(int travel, int warm_up, bool is_heavy);

/// How many of `slices` slices a tile should yield. Short chunks fill the device's last wave of
/// tiles, but each pays `warm_up` slices more. It is at most `longest`.
int best_chunk(Index columns, int slices, int longest, int warm_up, int capacity);

}  // namespace halogen::detail::cuda
