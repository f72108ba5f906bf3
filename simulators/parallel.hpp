#pragma once

#include <functional>

#include <halogen/core/coord.hpp>

namespace halogen::detail {

/// Calls `work` with each part from 0 to `threads`, each on its thread. Rethrows what one throws.
void in_parallel(int threads, const std::function<void(int)>& work);

/// Shares `box` out among up to so many threads, in parts that are contiguous in x-fastest order.
void in_parallel_over(const Box& box, int threads, const std::function<void(const Box&)>& work);

}  // namespace halogen::detail
