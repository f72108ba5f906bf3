#pragma once

#include <halogen/simulators/planning/setup.hpp>
#include <halogen/simulators/stepping/rounds.hpp>

namespace halogen::detail {

/// Finds the memory for a model's fields and rounds. Its calls are collective, and throw InputError
/// if there is no room.
class Allocator {
public:
    Allocator(const BoundModel& bound, const Decomposition& shares, bool poisons)
        : bound_(bound), reach_(shares.reach), max_depth_(shares.max_depth), poisons_(poisons) {}

    /// The fields have no values yet. If only the buffers for fusing steps do not fit, it does
    /// without fusion from then on.
    std::unique_ptr<DistributedFields> make_fields(const Domain& domain);
    std::unique_ptr<Rounds> make_rounds(DistributedFields& stored) const;

    // Not collective.
    bool has_given_up_fusion() const { return has_given_up_fusion_; }
    /// No rank's box may be thinner than this.
    int widest_halo() const { return max_depth_ * reach_; }

private:
    std::vector<FusedKernel> fused_kernels(const Domain& domain) const;

    const BoundModel& bound_;
    int reach_, max_depth_;
    bool poisons_;
    bool fuses_ = false, has_given_up_fusion_ = false;
};

}  // namespace halogen::detail
