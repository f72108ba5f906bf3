#pragma once

#include <halogen/simulators/stepping/cuda/fused.cuh>
#include <halogen/simulators/stepping/cuda/heavy/heavy.cuh>
#include <halogen/simulators/stepping/cuda/occupancy.hpp>
#include <halogen/simulators/stepping/cuda/patch.cuh>
#include <halogen/storage/device/device.hpp>

namespace halogen::detail::cuda {

/// Grants a kernel its shared memory, and tells how many of its blocks the current device runs at
/// once: 0 if it cannot be launched there, or keeps so much in local memory that it is pointless.
/// It is compiled with the model, as only that shared object's CUDA runtime knows the kernel.
__attribute__((visibility("hidden"))) inline int resident_blocks(const void* kernel, int threads,
                                                                 int shared_bytes) {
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

/// A fused kernel, in its instances without marks and with them.
template <class Job>
class Instances {
public:
    using Function = void (*)(Job);

    constexpr Instances(Function plain, Function marked, int warps, int shared_bytes)
        : functions_{plain, marked}, warps_(warps), shared_bytes_(shared_bytes) {}

    bool prepare() {
        for (const int i : std::array{0, 1}) {
            if (functions_[i] == nullptr) continue;
            capacities_[i] = resident_blocks(reinterpret_cast<const void*>(functions_[i]),
                                             32 * warps_, shared_bytes_);
            if (capacities_[i] == 0) return false;
        }
        return true;
    }

    /// How many slices each of so many columns of tiles should yield at a time.
    int chunk(const Launch& launch, Index columns, int travel, int warm_up,
              bool is_heavy = false) const {
        return best_chunk(columns, launch.box.size()[travel],
                          longest_chunk(travel, warm_up, is_heavy), warm_up,
                          capacities_[which(launch)]);
    }

    void run(const Launch& launch, unsigned tiles, const Job& job) const {
        functions_[which(launch)]<<<tiles, dim3(32, warps_), shared_bytes_, launch.stream>>>(job);
        HALOGEN_CUDA_CHECK(cudaGetLastError());
    }

private:
    static int which(const Launch& launch) {
        const Marks* marks = launch.pass.marks;
        const Coord reach{launch.pass.reach, launch.pass.reach, launch.pass.reach};
        return marks != nullptr && !intersect(marks->bounds, grow(launch.box, reach)).empty() ? 1
                                                                                              : 0;
    }

    Function functions_[2];
    int capacities_[2]{};  ///< How many tiles the current device runs at once.
    int warps_, shared_bytes_;
};

// Each shared object has its own instances, as it has its own ModelType.
#pragma GCC visibility push(hidden)

template <class M, int Which>
struct Fused {
    using S = FusedShape<M, Which>;
    /// The shallower tiling is mostly for steps that are left over, and not worth nvcc's time.
    static constexpr bool takes_marks = Which == 0;

    static inline Instances<FusedJob<M>> instances{
        &fused_kernel<M, Which, false>,
        takes_marks ? &fused_kernel<M, Which, takes_marks> : nullptr, S::warps,
        SharedMemory<S>::bytes};

    static bool prepare() { return instances.prepare(); }

    static void run(const Launch& launch) {
        const Box& box = launch.box;
        FusedJob<M> job(launch);
        job.tiles_x = ceil_div(box.high.x - aligned_x<S::V>(launch.layout, box.low.x), S::useful_x);
        job.tiles_y = S::dims == 3 ? ceil_div(box.size().y, S::useful_y) : 1;
        job.chunk =
            instances.chunk(launch, Index{job.tiles_x} * job.tiles_y, S::travel, S::warm_up);
        job.tiles = job.tiles_x * job.tiles_y * ceil_div(box.size()[S::travel], job.chunk);
        instances.run(launch, job.tiles, job);
    }
};

template <class S>
struct Heavy {
    using Job = HeavyJob<typename S::Model, S::layered>;

    static inline Instances<Job> instances{&heavy_kernel<S, false>, &heavy_kernel<S, true>,
                                           S::warps, 2 * S::sheet_bytes};

    static bool prepare() { return instances.prepare(); }

    static void run(const Launch& launch) {
        const Box& box = launch.box;
        Job job(launch);
        job.left = aligned_x<S::align>(launch.layout, box.low.x);
        job.tiles_x = ceil_div(box.high.x - job.left, S::tile.width);
        job.tiles_y = S::travel == 2 ? ceil_div(box.size().y, S::tile.height) : 1;
        job.chunk = instances.chunk(launch, Index{job.tiles_x} * job.tiles_y, S::travel,
                                    S::tile.warm_up, true);
        instances.run(launch,
                      job.tiles_x * job.tiles_y * ceil_div(box.size()[S::travel], job.chunk), job);
    }
};

template <class M>
struct Patch {
    using S = PatchShape<M>;

    static_assert(S::side == 32);
    static inline Instances<FusedJob<M>> instances{&patch_kernel<M, false>, &patch_kernel<M, true>,
                                                   S::side, S::shared_bytes};

    static bool prepare() { return instances.prepare(); }

    static void run(const Launch& launch) {
        const int useful = S::side - 2 * launch.pass.reach;
        FusedJob<M> job(launch);
        job.tiles_x = ceil_div(launch.box.size().x, useful);
        instances.run(launch, job.tiles_x * ceil_div(launch.box.size().y, useful), job);
    }
};

#pragma GCC visibility pop

template <class M, int Which = 0>
void add_heavy(std::vector<FusedKernel>& kernels) {
    if constexpr (Which < HeavyTilings<M, false>::list.size()) {
        if constexpr (HeavyTilings<M, false>::list[Which].steps > 0) {
            using S = HeavyShape<M, Which, false>;
            FusedKernel kernel{S::steps,
                               {S::tile.width, S::travel == 2 ? S::tile.height : 0, 0},
                               &Heavy<S>::prepare,
                               &Heavy<S>::run};
            kernel.is_heavy = true;
            if constexpr (Traits<M>::layered != 0) {
                using Near = Heavy<HeavyShape<M, Which, true>>;
                kernel.prepare = [] { return Heavy<S>::prepare() && Near::prepare(); };
                kernel.run_in_layers = &Near::run;
                kernel.width_in_layers = HeavyShape<M, Which, true>::tile.width;
            }
            kernels.push_back(kernel);
        }
        add_heavy<M, Which + 1>(kernels);
    }
}

template <class M, int Which = 0>
void add_fused(std::vector<FusedKernel>& kernels) {
    if constexpr (Which < Tilings<M>::list.size()) {
        if constexpr (Tilings<M>::list[Which].steps > 0) {
            using S = FusedShape<M, Which>;
            kernels.push_back({S::steps,
                               {S::useful_x, S::dims == 3 ? S::useful_y : 0, 0},
                               &Fused<M, Which>::prepare,
                               &Fused<M, Which>::run});
            kernels.back().takes_marks = Fused<M, Which>::takes_marks;
        }
        add_fused<M, Which + 1>(kernels);
    }
}

template <class M>
const char* why_not_fused() {
    if (declared_max_fused_steps<M>() < (Traits<M>::stages > 1 ? 1 : 2))
        return "the model's max_fused_steps forbids it";
    if (!DeclaresReads<M> && slot_count<typename M::Cell> > 2)
        return "the model declares no 'reads', and its whole cells do not fit the GPU's registers";
    return "the model reads too many numbers, or too far, for the GPU's registers";
}

template <class M, int... Stage>
Kernels kernels(std::integer_sequence<int, Stage...> /*stages*/) {
    Kernels all{{&sweep<Update<M, Stage>>...}};
    if constexpr (Traits<M>::layered != 0)
        all.stages_in_layers = {&sweep<InLayers<Update<M, Stage>>>...};
    if constexpr (HasBoundary<M>) all.ghosts = &ghosts<M>;
    all.why_not_fused = why_not_fused<M>();
    if constexpr (HasStableDt<M>)
        all.limits = &limits<M>;
    else if constexpr (HeavyTilings<M, false>::list[0].steps > 0)
        add_heavy<M>(all.fused);
    else
        add_fused<M>(all.fused);
    if constexpr (PatchShape<M>::suits && !HasStableDt<M>)
        all.fused.push_back({PatchShape<M>::steps, {}, &Patch<M>::prepare, &Patch<M>::run, true});
    return all;
}

}  // namespace halogen::detail::cuda
