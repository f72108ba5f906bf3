#pragma once

#include <memory>

#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

/// The process's one pool of that space and chunk size, on the current device. It ends with its
/// last holder. Others take from it on other streams, so free no block that a stream still uses.
std::shared_ptr<Pool> shared_pool(Space space, std::size_t chunk_bytes = Pool::default_chunk_bytes);

}  // namespace halogen::detail
