#include <fmt/format.h>

#include <halogen/simulators/cuda/cuda_stepper.hpp>
#include <halogen/simulators/cuda/shell.hpp>
#include <halogen/simulators/ghosts.hpp>

namespace halogen::detail {
namespace {

/// Variant i uses the fused kernels from the i-th on; the last uses none.
class CudaStepper final : public Stepper {
public:
    CudaStepper(const Rules& rules, const Grid& grid, std::vector<FusedKernel> fused,
                const Stream& stream)
        : rules_(rules),
          grid_(grid),
          fused_(std::move(fused)),
          stream_(stream),
          shell_(rules, grid, fused_.empty() ? 0 : fused_[0].steps * rules.type.reach(), stream) {}

    int variants() const override { return static_cast<int>(fused_.size()) + 1; }

    std::string describe(int variant) const override {
        if (variant == std::ssize(fused_)) return "single stages";
        return fmt::format("{} steps in registers", fused_[variant].steps);
    }

    int fused_steps(int variant, int steps) const override {
        for (const FusedKernel& kernel : std::span(fused_).subspan(variant))
            if (kernel.steps <= steps) return kernel.steps;
        return 0;
    }

    Coord tile(int variant) const override {
        return variant < std::ssize(fused_) ? fused_[variant].tile : Coord{};
    }

    void advance(int variant, std::span<const Pass> passes, std::span<const Box> boxes,
                 const std::function<void()>& /*progress*/) override {
        for (std::size_t i = 0; i < passes.size(); ++i) {
            const Pass& pass = passes[i];
            if (pass.fused_steps == 0) {
                run_stage(rules_, grid_, pass, boxes[i], stream_);
                continue;
            }
            const auto kernel = std::ranges::find(fused_.begin() + variant, fused_.end(),
                                                  pass.fused_steps, &FusedKernel::steps);
            shell_.advance(pass, boxes[i], [&](const Box& core) {
                kernel->run(rules_.launch(grid_, pass, core, stream_));
            });
        }
    }

private:
    const Rules& rules_;
    const Grid& grid_;
    std::vector<FusedKernel> fused_;
    const Stream& stream_;
    Shell shell_;
};

}  // namespace

std::vector<FusedKernel> usable_fused_kernels(const Kernels& kernels) {
    std::vector<FusedKernel> usable = kernels.fused;
    std::erase_if(usable, [](const FusedKernel& kernel) { return !kernel.prepare(); });
    return usable;
}

std::unique_ptr<Stepper> make_cuda_stepper(const Rules& rules, const Grid& grid,
                                           std::vector<FusedKernel> fused, const Stream& stream) {
    return std::make_unique<CudaStepper>(rules, grid, std::move(fused), stream);
}

}  // namespace halogen::detail
