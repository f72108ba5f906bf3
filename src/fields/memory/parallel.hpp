#pragma once

#include <functional>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/storage/copy/strided_copy.hpp>

namespace halogen::detail {

/// Calls `work` with each part from 0 to `threads`, each on its thread. Rethrows what one throws.
void in_parallel(int threads, const std::function<void(int)>& work);

/// Shares `box` out among up to so many threads, in parts that are contiguous in x-fastest order.
void in_parallel_over(const Box& box, int threads, const std::function<void(const Box&)>& work);

/// As copy_batch, shared out among up to so many threads. On a device `threads` is 1.
void copy_in_parallel(std::span<const StridedCopy> copies, int threads, Space where,
                      const Stream& stream);

}  // namespace halogen::detail
