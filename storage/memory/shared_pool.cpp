#include <tuple>

#include <halogen/core/runtime.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/memory/shared_pool.hpp>

namespace halogen::detail {

std::shared_ptr<Pool> shared_pool(Space space, PoolUse use) {
    const std::size_t chunk_bytes = use == PoolUse::results  ? 4096
                                    : use == PoolUse::copies ? std::size_t{staging_bytes}
                                                             : Pool::default_chunk_bytes;
    const std::tuple key{space, needs_device(space) ? current_device() : -1, use};
    // The new pool is dropped if one exists already. That is cheap, as it has no memory yet.
    return process_wide<SharedByKey<std::tuple<Space, int, PoolUse>, Pool>>().share(
        key, std::make_shared<Pool>(space, chunk_bytes));
}

}  // namespace halogen::detail
