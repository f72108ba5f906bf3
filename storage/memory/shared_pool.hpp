#pragma once

#include <memory>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

/// Each use has pools of its own, as their blocks differ in size and in how long they are held.
enum class PoolUse { cells, staging, results, copies };

/// The most that deep_copy stages at once, and so the chunks of its pool.
inline constexpr Index staging_bytes = Index{8} << 20;

/// The process's one pool for that space and use, on the current device. It is destroyed with
/// its last holder. Other holders use other streams, so do not free a block while a stream uses it.
std::shared_ptr<Pool> shared_pool(Space space, PoolUse use);

}  // namespace halogen::detail
