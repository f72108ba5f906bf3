#include <halogen/simulators/stepping/cuda/occupancy.hpp>
#include <halogen/simulators/stepping/cuda/stage/plane_tiles.hpp>
#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen::detail::cuda {
namespace {

/// Unlike device_info, it is quick enough for every launch.
int attribute(cudaDeviceAttr which) {
    int value = 0;
    HALOGEN_CUDA_CHECK(cudaDeviceGetAttribute(&value, which, current_device()));
    return value;
}

int threads_for(const PlaneNeeds& needs, int height) {
    int threads = needs.width * height / needs.rows_per_thread;
    for (const Coord rim : needs.rims)
        threads = std::max(threads,
                           (needs.width + rim.x) * ceil_div(height + rim.y, needs.rows_per_thread));
    return round_up(threads, 32);
}

}  // namespace

PlaneTile choose_tile(const PlaneNeeds& needs, Coord size, int shape) {
    constexpr int reserved_bytes = 2 << 10;  // By the driver and the kernel, for each block.
    const int step = needs.rows_per_thread, sharing = shape == 2 ? 2 : 1;
    const int most_threads = needs.most_threads * (shape == 1 ? 3 : 4) / (4 * sharing);
    const int shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    const auto bytes_for = [&](int height) {
        return needs.fixed_bytes + height * needs.row_bytes + reserved_bytes;
    };

    int height = step;
    while (height + step <= needs.most_height &&
           threads_for(needs, height + step) <= most_threads &&
           sharing * bytes_for(height + step) <= shared_bytes)
        height += step;
    const int tiles_y = ceil_div(size.y, height);
    height = round_up(ceil_div(size.y, tiles_y), step);
    const int threads = std::min(threads_for(needs, height), needs.most_threads);

    // The turns that warm up do little but copy. Long chunks drift apart, and lose their rims in
    // L2.
    constexpr int longest = 64;
    const int blocks = std::clamp(shared_bytes / bytes_for(height), 1,
                                  std::max(needs.most_threads, 512) / threads);
    return {
        height, threads,
        best_chunk(Index{ceil_div(size.x, needs.width)} * tiles_y * needs.members, size.z, longest,
                   needs.warm_up / 2, blocks * attribute(cudaDevAttrMultiProcessorCount))};
}

}  // namespace halogen::detail::cuda
