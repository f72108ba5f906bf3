#pragma once

#include <halogen/simulators/model/model_type.hpp>
#include <halogen/simulators/stepping/cuda/fused/kernel.cuh>
#include <halogen/simulators/stepping/cuda/occupancy.hpp>
#include <halogen/simulators/stepping/cuda/patch.cuh>
#include <halogen/simulators/stepping/cuda/stage/ways.cuh>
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

/// A fused kernel in up to three instances: the plain one; one that also takes marks, rules, and
/// members whose models differ; and one for rules alone.
template <class Arguments>
class Instances {
public:
    using Function = void (*)(Arguments);

    constexpr Instances(Function plain, Function marked, Function mapping, int warps,
                        int shared_bytes, bool plain_mirrors = true)
        : functions_{plain, marked, mapping},
          warps_(warps),
          shared_bytes_(shared_bytes),
          plain_mirrors_(plain_mirrors) {}

    bool prepare() {
        for (const int i : std::array{0, 1, 2}) {
            if (functions_[i] == nullptr) continue;
            capacities_[i] = resident_blocks(reinterpret_cast<const void*>(functions_[i]),
                                             32 * warps_, shared_bytes_);
            if (capacities_[i] == 0) return false;
        }
        return true;
    }

    /// How many slices each of so many columns of tiles should yield at a time.
    int chunk(int instance, Index columns, int slices, int longest, int warm_up) const {
        return best_chunk(columns, slices, longest, warm_up, capacities_[instance]);
    }

    void run(int instance, dim3 tiles, const Arguments& args, cudaStream_t stream) const {
        functions_[instance]<<<tiles, dim3(32, warps_), shared_bytes_, stream>>>(args);
        HALOGEN_CUDA_CHECK(cudaGetLastError());
    }

    /// The fastest of them that will do.
    int which(const Launch& launch) const {
        const Pass& pass = launch.pass;
        if (pass.models_differ || (launch.mirrors != 0 && !plain_mirrors_)) return 1;
        const int unmarked = launch.rules != nullptr ? 2 : 0;
        if (pass.marks == nullptr) return unmarked;
        Box read = grow(launch.box, Coord{pass.reach, pass.reach, pass.reach});
        read.high.z += (pass.members - 1) * pass.marks->member_z;
        return intersect(pass.marks->bounds, read).empty() ? unmarked : 1;
    }

private:
    Function functions_[3];
    int capacities_[3]{};  ///< How many tiles the current device runs at once.
    int warps_, shared_bytes_;
    bool plain_mirrors_;  ///< Whether the instance without marks handles mirrors.
};

// Each shared object has its own instances, as it has its own ModelType.
#pragma GCC visibility push(hidden)

template <class S>
struct Fused {
    using Arguments = ArgumentsOf<S>;

    static constexpr bool maps = S::takes_marks && S::is_light && takes_rules<typename S::Model>;

    static inline Instances<Arguments> instances{
        &fused_kernel<S, false>,
        S::takes_marks ? &fused_kernel<S, S::takes_marks> : nullptr,
        maps ? &fused_kernel<S, false, maps> : nullptr,
        S::warps,
        2 * S::sheet_bytes + Ring<S>::bytes,
        !S::mirrors_in_x};

    static bool prepare() { return instances.prepare(); }

    static void run(const Launch& launch) {
        const Box& box = launch.box;
        Arguments args(launch);
        args.left = aligned_x<S::align>(launch.layout, box.low.x);
        args.tiles_x = ceil_div(box.high.x - args.left, S::tile.width);
        args.tiles_y = S::travel == 2 ? ceil_div(box.size().y, S::tile.height) : 1;
        if constexpr (S::joins_members) join_members(args, launch.pass.members);
        const int instance = args.joined > 1 ? 1 : instances.which(launch);
        const int members = launch.pass.members / args.joined, slices = box.size()[S::travel];
        args.chunk = instances.chunk(instance, Index{args.tiles_x} * args.tiles_y * members, slices,
                                     longest_chunk(S::travel, S::tile.warm_up, !S::is_light),
                                     S::tile.warm_up);
        args.tiles = args.tiles_x * args.tiles_y * ceil_div(slices, args.chunk);
        instances.run(instance, dim3(args.tiles, members), args, launch.stream);
    }

private:
    /// Lays them side by side with their margins, if that saves a tenth of the tiles.
    static void join_members(Arguments& args, int members) {
        constexpr int margins = S::tile.left + S::flow.loaded.x.high;
        const int width = args.box.high.x - args.left, pitch = round_up(width + margins, S::V);
        const Index tiles = ceil_div<Index>(Index{members - 1} * pitch + width, S::tile.width);
        if (10 * tiles > 9 * Index{args.tiles_x} * members) return;
        args.joined = members;
        args.pitch = pitch;
        args.tiles_x = static_cast<unsigned>(tiles);
    }
};

template <class M>
struct Patch {
    using S = PatchShape<M>;

    static_assert(S::side == 32);
    static inline Instances<PatchArguments<M>> instances{
        &patch_kernel<M, false>, &patch_kernel<M, true>, &patch_kernel<M, true>, S::side,
        S::shared_bytes};

    static bool prepare() { return instances.prepare(); }

    static void run(const Launch& launch) {
        const int useful = S::side - 2 * launch.pass.reach;
        PatchArguments<M> args(launch);
        args.tiles_x = ceil_div(launch.box.size().x, useful);
        const dim3 tiles(args.tiles_x * ceil_div(launch.box.size().y, useful), launch.pass.members);
        instances.run(instances.which(launch), tiles, args, launch.stream);
    }
};

#pragma GCC visibility pop

template <class M, int Which = 0>
void add_fused(std::vector<FusedKernel>& kernels) {
    if constexpr (Which < Tilings<M, false>::list.size()) {
        if constexpr (Tilings<M, false>::list[Which].steps > 0) {
            using S = FusedShape<M, Which, false>;
            FusedKernel kernel{S::steps,
                               {S::tile.width, S::travel == 2 ? S::tile.height : 0, 0},
                               &Fused<S>::prepare,
                               &Fused<S>::run};
            kernel.is_heavy = !S::is_light;
            kernel.takes_marks = S::takes_marks;
            kernel.takes_rules = S::is_light && takes_rules<M>;
            if constexpr (Traits<M>::layered != 0) {
                using Near = Fused<FusedShape<M, Which, true>>;
                kernel.prepare = [] { return Fused<S>::prepare() && Near::prepare(); };
                kernel.run_in_layers = &Near::run;
                kernel.width_in_layers = FusedShape<M, Which, true>::tile.width;
            }
            kernels.push_back(kernel);
        }
        add_fused<M, Which + 1>(kernels);
    }
}

template <class M>
const char* why_not_fused() {
    if (declared_max_fused_steps<M>() < (Traits<M>::stages > 1 ? 1 : 2))
        return "the model's max_fused_steps forbids it, as is right where arithmetic bounds a "
               "model";
    if (!DeclaresReads<M> && slot_count<typename M::Cell> > 2)
        return "the model declares no 'reads', and its whole cells do not fit the GPU's registers";
    return "the model reads too many numbers, or too far, for the GPU's registers";
}

template <class M>
void add_fused_kernels([[maybe_unused]] ModelType& type) {
    if constexpr (!HasStableDt<M> && declared_max_fused_steps<M>() > 0) {
        add_fused<M>(type.cuda.fused);
        if constexpr (PatchShape<M>::suits)
            type.cuda.fused.push_back({.steps = PatchShape<M>::steps,
                                       .tile = {},
                                       .prepare = &Patch<M>::prepare,
                                       .run = &Patch<M>::run,
                                       .for_small_grids = true,
                                       .takes_rules = takes_rules<M>});
    }
}

/// The Python package compiles the fused ones apart, at the same time as the rest.
template <class M, bool WithFused = true>
void add_kernels(ModelType& type) {
    Kernels& all = type.cuda;
    add_ways<M>(all.ways);
    if constexpr (Traits<M>::layered != 0)
        all.stages_in_layers =
            for_each_stage<M>([](auto stage) { return &sweep<InLayers<Update<M, stage>>>; });
    for_each_index<0, medium_term_count<M>>(
        [&](auto term) { all.medium_terms.push_back(&sweep<ComputeTerm<M, term>>); });
    if constexpr (WithFused) add_fused_kernels<M>(type);
    all.why_not_fused = why_not_fused<M>();
    if constexpr (!trusts_reads && (DeclaresReads<M> || Traits<M>::local != 0)) {
        if (!type.follows_reads()) {
            const std::vector<Kernel> plain = for_each_stage<M>([](auto stage) {
                using Op = Update<M, stage>;
                return &sweep<std::conditional_t<term_count<M> == 0, Op, ByDefinition<Op>>>;
            });
            all = {{{plain}}, term_count<M> > 0 ? plain : all.stages_in_layers};
            all.why_not_fused = "the model may make a read that its reads or Local leave out";
        }
    }
    if constexpr (HasBoundary<M>) all.ghosts = &ghosts<M>;
    if constexpr (HasStableDt<M>) all.limits = &limits<M>;
    if constexpr (HasOutput<M>) type.output.cuda = &sweep<ComputeOutput<M>>;
    if constexpr (HasActive<M>) type.active.cuda = &sweep<ComputeActive<M>>;
}

}  // namespace halogen::detail::cuda
