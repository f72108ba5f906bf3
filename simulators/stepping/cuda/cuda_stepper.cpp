#include <algorithm>

#include <fmt/format.h>

#include <halogen/core/text.hpp>
#include <halogen/simulators/stepping/cuda/cuda_stepper.hpp>
#include <halogen/simulators/stepping/cuda/shell.hpp>
#include <halogen/simulators/stepping/single_stage.hpp>
#include <halogen/simulators/stepping/wraps.hpp>

namespace halogen::detail {
namespace {

/// A deep halo is dear to compute: it grows by the radius with each stage, and cuts through tiles.
/// Nor can its idle cells be skipped.
bool has_dear_halos(const BoundModel& bound) {
    return (bound.type.stage_count() > 1 && bound.radius() > 1) || bound.type.has_active();
}

/// The fastest of a kernel's instances that will do.
const FusedInstance& instance_for(const FusedKernel& kernel, const Launch& launch) {
    using enum InstanceKind;
    const Pass& pass = launch.pass;
    if (pass.models_differ || (launch.mirrors != 0 && kernel.is_heavy) ||
        (pass.members > 1 && kernel.joins_members != nullptr && kernel.joins_members(launch)))
        return kernel.instance(general);
    if (pass.marks != nullptr) {
        Box read = grow(launch.box, Coord{pass.reach, pass.reach, pass.reach});
        read.high.z += (pass.members - 1) * pass.marks->member_z;
        if (!intersect(pass.marks->bounds, read).empty()) return kernel.instance(general);
    }
    if (launch.rules == nullptr) return kernel.instance(plain);
    return kernel.instance(kernel.instance(ruled).run != nullptr ? ruled : general);
}

bool prepare(const FusedKernel& kernel) {
    return std::ranges::all_of(kernel.instances, [](const FusedInstance& instance) {
        return instance.prepare == nullptr || instance.prepare();
    });
}

/// Variant i uses the fused kernels from the i-th on. The rest use none, and take the Kernels'
/// ways.
class CudaStepper final : public Stepper {
public:
    CudaStepper(const BoundModel& bound, const GridSet& grids, std::vector<FusedKernel> fused,
                Periodic whole, const Stream& stream)
        : bound_(bound),
          grid_(grids.of(0)),
          fused_(std::move(fused)),
          shell_(bound, grids, fused_, stream),
          wraps_(bound, grid_, has_dear_halos(bound) ? whole : Periodic{}) {}

    int variants() const override {
        return static_cast<int>(fused_.size() + bound_.kernels.ways.size());
    }

    std::string describe(int variant) const override {
        if (variant >= std::ssize(fused_)) return bound_.kernels.ways[way_of(variant)].name;
        return fmt::format("{} in {}", counted(fused_[variant].steps, "step"),
                           fused_[variant].for_small_grids ? "shared memory" : "registers");
    }

    int fused_steps(int variant, int steps, bool marked) const override {
        const FusedKernel* kernel = kernel_for(variant, steps, marked);
        return kernel == nullptr ? 0 : std::min(kernel->steps, steps);
    }

    int natural_steps(int variant) const override {
        return variant < std::ssize(fused_) ? fused_[variant].steps : 1;
    }

    Coord tile(int variant) const override {
        return variant < std::ssize(fused_) ? fused_[variant].tile : Coord{};
    }

    bool copies_halos(int variant) const override {
        return variant >= std::ssize(fused_) && has_dear_halos(bound_);
    }

    void advance(int variant, std::span<const Pass> passes, std::span<const Box> boxes,
                 const Stream& stream, const std::function<void()>& /*progress*/) override {
        for (std::size_t i = 0; i < passes.size(); ++i) {
            const Pass& pass = passes[i];
            if (pass.fused_steps == 0) {
                // No fused pass follows it in its round, so only one stage's halo is needed.
                const Box box = wraps_.without_halos(boxes[i]);
                run_stage(bound_, grid_, pass, box, stream, way_of(variant));
                if (!pass.ends_round) wraps_.fill(pass, box, stream);
                continue;
            }
            const FusedKernel& kernel =
                *kernel_for(variant, pass.fused_steps, pass.marks != nullptr || pass.models_differ);
            const KernelFaces faces(bound_, kernel);
            shell_.advance(pass, boxes[i], faces.mirrors, stream, [&](const Box& core) {
                Launch launch = bound_.launch(grid_, pass, core, stream);
                launch.mirrors = faces.mirrors;
                launch.rules = faces.rules.empty() ? nullptr : faces.rules.data();
                bound_.type.layers.divide(
                    launch, kernel.width_in_layers, [&](const Launch& part, bool is_near) {
                        const FusedInstance& instance = instance_for(kernel, part);
                        (is_near ? instance.run_in_layers : instance.run)(part);
                    });
            });
        }
    }

private:
    int way_of(int variant) const { return std::max(variant - static_cast<int>(fused_.size()), 0); }

    const FusedKernel* kernel_for(int variant, int steps, bool marked) const {
        if (variant >= std::ssize(fused_)) return nullptr;
        marked = marked || (fused_[0].takes_rules && !bound_.boundaries.is_plain());
        if (marked && variant > 0 && !fused_[variant].takes_marks()) --variant;
        for (const FusedKernel& kernel : std::span(fused_).subspan(variant))
            if ((kernel.steps <= steps || kernel.for_small_grids) &&
                (kernel.takes_marks() || !marked))
                return &kernel;
        return nullptr;
    }

    const BoundModel& bound_;
    const Grid& grid_;
    std::vector<FusedKernel> fused_;
    Shell shell_;
    Wraps wraps_;
};

}  // namespace

std::vector<FusedKernel> usable_fused_kernels(const Kernels& kernels, Index cells, Index stored,
                                              int max_steps) {
    constexpr Index small = 1 << 20;
    std::vector<FusedKernel> usable;
    for (const FusedKernel& kernel : kernels.fused) {
        const bool suits =
            kernel.for_small_grids ? cells <= small && max_steps > 1 : kernel.steps <= max_steps;
        if (suits && (!kernel.is_heavy || stored < Index{1} << 32) && prepare(kernel))
            usable.insert(kernel.for_small_grids ? usable.begin() : usable.end(), kernel);
    }
    return usable;
}

std::unique_ptr<Stepper> make_cuda_stepper(const BoundModel& bound, const GridSet& grids,
                                           std::vector<FusedKernel> fused, Periodic whole,
                                           const Stream& stream) {
    return std::make_unique<CudaStepper>(bound, grids, std::move(fused), whole, stream);
}

}  // namespace halogen::detail
