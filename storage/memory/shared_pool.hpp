#pragma once

#include <memory>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

/// Each use has pools of its own, as their blocks differ in size and in how long they are held.
enum class PoolUse { cells, staging, results, copies };

/// The most that deep_copy stages at once, and so the chunks of its pool.
inline constexpr Index staging_bytes = Index{8} << 20;

/// The process's one pool for that space and use, on the current device. It ends with its last
/// holder. Others take from it on other streams, so free no block that a stream still uses.
std::shared_ptr<Pool> shared_pool(Space space, PoolUse use);

}  // namespace halogen::detail
