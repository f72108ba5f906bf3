#include <limits>

#include <halogen/simulators/stepping/cuda/occupancy.hpp>

namespace halogen::detail::cuda {

// Tiles drift apart as they travel, and then no longer find each other's margins in L2. Short ones
// spend more of their time warming up.
int longest_chunk(int travel, int warm_up, bool is_heavy) {
    return travel == 2 ? std::clamp((is_heavy ? 8 : 128) * warm_up, is_heavy ? 24 : 32, 128) : 512;
}

int best_chunk(Index columns, int slices, int longest, int warm_up, int capacity) {
    constexpr Index most_waves = 32;
    // Tiles differ in speed, so the device drains for about this part of a tile's time.
    constexpr double tail = 0.3;
    int best = slices;
    double least = std::numeric_limits<double>::infinity();
    for (Index waves = 1; waves <= most_waves; ++waves) {
        const auto chunks = static_cast<int>(
            std::clamp<Index>(waves * capacity / columns, ceil_div(slices, longest), slices));
        const int chunk = ceil_div(slices, chunks);
        const Index needed = ceil_div<Index>(columns * ceil_div(slices, chunk), capacity);
        const double time = (static_cast<double>(needed) + tail) * (chunk + warm_up);
        if (time < least) {
            least = time;
            best = chunk;
        }
    }
    return best;
}

}  // namespace halogen::detail::cuda
