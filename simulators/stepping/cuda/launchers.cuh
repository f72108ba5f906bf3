#pragma once

// The host's side of the kernels that take several steps.

#include <halogen/simulators/stepping/cuda/fused/kernel.cuh>
#include <halogen/simulators/stepping/cuda/occupancy.hpp>
#include <halogen/simulators/stepping/cuda/patch.cuh>
#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen::detail::cuda {

// Each shared object has its own of these, as it has its own ModelType.
#pragma GCC visibility push(hidden)

/// Grants a kernel its shared memory, and tells how many of its blocks the current device runs at
/// once: 0 if it cannot be launched there, or keeps so much in local memory that it is pointless.
/// It is compiled with the model, as only that shared object's CUDA runtime knows the kernel.
inline int resident_blocks(const void* kernel, int threads, int shared_bytes) {
    constexpr std::size_t most_local_bytes = 1024;
    const DeviceInfo device = device_info(current_device());
    cudaFuncAttributes attributes{};
    HALOGEN_CUDA_CHECK(cudaFuncGetAttributes(&attributes, kernel));
    if (attributes.maxThreadsPerBlock < threads || attributes.localSizeBytes > most_local_bytes ||
        attributes.sharedSizeBytes + shared_bytes > device.shared_memory_per_block_opt_in)
        return 0;
    HALOGEN_CUDA_CHECK(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    int blocks = 0;
    HALOGEN_CUDA_CHECK(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes));
    return blocks * device.multiprocessors;
}

/// How the tiles of the fused kernel lie along x.
template <class S>
struct TileRow {
    int left;  ///< Where the first tile's yield begins.
    unsigned tiles;
    int joined = 1, pitch = 0;  ///< As in FusedArguments.

    /// Members lie side by side with their margins, if that saves a tenth of the tiles.
    explicit TileRow(const Launch& launch)
        : left(aligned_x<S::align>(launch.layout, launch.box.low.x)),
          tiles(ceil_div(launch.box.high.x - left, S::tile.width)) {
        if constexpr (S::joins_members) {
            constexpr int margins = S::tile.left + S::flow.loaded.x.high;
            const int members = launch.pass.members, width = launch.box.high.x - left;
            const int apart = round_up(width + margins, S::V);
            const auto all = ceil_div<Index>(Index{members - 1} * apart + width, S::tile.width);
            if (10 * all > 9 * Index{tiles} * members) return;
            tiles = static_cast<unsigned>(all);
            joined = members;
            pitch = apart;
        }
    }
};

template <class S, InstanceKind Kind>
struct FusedLauncher {
    static constexpr auto kernel =
        &fused_kernel<S, Kind == InstanceKind::general, Kind == InstanceKind::ruled>;
    static constexpr int shared_bytes =
        2 * S::sheet_bytes + Ring<S>::bytes +
        (Kind == InstanceKind::general ? MirroredColumns<S>::shared_bytes : 0);
    static inline int capacity = 0;  ///< How many tiles the current device runs at once.

    static bool prepare() {
        capacity =
            resident_blocks(reinterpret_cast<const void*>(kernel), 32 * S::warps, shared_bytes);
        return capacity > 0;
    }

    static void run(const Launch& launch) {
        const Coord size = launch.box.size();
        const TileRow<S> row(launch);
        ArgumentsOf<S> args(launch);
        args.left = row.left;
        args.tiles_x = row.tiles;
        args.joined = row.joined;
        args.pitch = row.pitch;
        args.tiles_y = S::travel == 2 ? ceil_div(size.y, S::tile.height) : 1;
        const int members = launch.pass.members / args.joined, slices = size[S::travel];
        args.chunk = best_chunk(Index{args.tiles_x} * args.tiles_y * members, slices,
                                longest_chunk(S::travel, S::tile.warm_up, !S::is_light),
                                S::tile.warm_up, capacity);
        args.tiles = args.tiles_x * args.tiles_y * ceil_div(slices, args.chunk);
        kernel<<<dim3(args.tiles, members), dim3(32, S::warps), shared_bytes, launch.stream>>>(
            args);
        HALOGEN_CUDA_CHECK(cudaGetLastError());
    }
};

template <class M, bool IsGeneral>
struct PatchLauncher {
    using S = PatchShape<M>;

    static bool prepare() {
        return resident_blocks(reinterpret_cast<const void*>(&patch_kernel<M, IsGeneral>),
                               S::side * S::side, S::shared_bytes) > 0;
    }

    static void run(const Launch& launch) {
        const int useful = S::side - 2 * launch.pass.reach;
        PatchArguments<M> args(launch);
        args.tiles_x = ceil_div(launch.box.size().x, useful);
        const dim3 tiles(args.tiles_x * ceil_div(launch.box.size().y, useful), launch.pass.members);
        patch_kernel<M, IsGeneral>
            <<<tiles, dim3(S::side, S::side), S::shared_bytes, launch.stream>>>(args);
        HALOGEN_CUDA_CHECK(cudaGetLastError());
    }
};

#pragma GCC visibility pop

}  // namespace halogen::detail::cuda
