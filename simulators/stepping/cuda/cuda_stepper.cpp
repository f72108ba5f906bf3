#include <fmt/format.h>

#include <halogen/simulators/stepping/cuda/cuda_stepper.hpp>
#include <halogen/simulators/stepping/cuda/shell.hpp>
#include <halogen/simulators/stepping/single_stage.hpp>

namespace halogen::detail {
namespace {

int most_steps(const std::vector<FusedKernel>& kernels) {
    return kernels.empty() ? 0 : std::ranges::max(kernels, {}, &FusedKernel::steps).steps;
}

/// Variant i uses the fused kernels from the i-th on; the last uses none.
class CudaStepper final : public Stepper {
public:
    CudaStepper(const BoundModel& bound, const Grid& grid, std::vector<FusedKernel> fused,
                const Stream& stream)
        : bound_(bound),
          grid_(grid),
          fused_(std::move(fused)),
          stream_(stream),
          shell_(bound, grid, most_steps(fused_) * bound.type.reach(), stream) {
        for (int face = 0; face < 2 * bound.dims(); ++face)
            if (bound.is_live(face / 2, face % 2) && !needs_shell(bound, face / 2, face % 2))
                mirrors_ |= FieldMask{1} << face;
    }

    int variants() const override { return static_cast<int>(fused_.size()) + 1; }

    std::string describe(int variant) const override {
        if (variant == std::ssize(fused_)) return "single stages";
        return fmt::format("{} steps in {}", fused_[variant].steps,
                           fused_[variant].for_small_grids ? "shared memory" : "registers");
    }

    int fused_steps(int variant, int steps) const override {
        const FusedKernel* kernel = kernel_for(variant, steps);
        return kernel == nullptr ? 0 : std::min(kernel->steps, steps);
    }

    Coord tile(int variant) const override {
        return variant < std::ssize(fused_) ? fused_[variant].tile : Coord{};
    }

    void advance(int variant, std::span<const Pass> passes, std::span<const Box> boxes,
                 const std::function<void()>& /*progress*/) override {
        for (std::size_t i = 0; i < passes.size(); ++i) {
            const Pass& pass = passes[i];
            if (pass.fused_steps == 0) {
                run_stage(bound_, grid_, pass, boxes[i], stream_);
                continue;
            }
            shell_.advance(pass, boxes[i], [&](const Box& core) {
                Launch launch = bound_.launch(grid_, pass, core, stream_);
                launch.mirrors = mirrors_;
                kernel_for(variant, pass.fused_steps)->run(launch);
            });
        }
    }

private:
    const FusedKernel* kernel_for(int variant, int steps) const {
        for (const FusedKernel& kernel : std::span(fused_).subspan(variant))
            if (kernel.steps <= steps || kernel.for_small_grids) return &kernel;
        return nullptr;
    }

    const BoundModel& bound_;
    const Grid& grid_;
    std::vector<FusedKernel> fused_;
    const Stream& stream_;
    Shell shell_;
    FieldMask mirrors_ = 0;
};

}  // namespace

std::vector<FusedKernel> usable_fused_kernels(const Kernels& kernels, Index cells, int max_steps) {
    constexpr Index small = 1 << 20;
    std::vector<FusedKernel> usable;
    for (const FusedKernel& kernel : kernels.fused) {
        const bool suits =
            kernel.for_small_grids ? cells <= small && max_steps > 1 : kernel.steps <= max_steps;
        if (suits && kernel.prepare())
            usable.insert(kernel.for_small_grids ? usable.begin() : usable.end(), kernel);
    }
    return usable;
}

std::unique_ptr<Stepper> make_cuda_stepper(const BoundModel& bound, const Grid& grid,
                                           std::vector<FusedKernel> fused, const Stream& stream) {
    return std::make_unique<CudaStepper>(bound, grid, std::move(fused), stream);
}

}  // namespace halogen::detail
