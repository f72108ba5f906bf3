#pragma once

#include <halogen/fields/domain.hpp>
#include <halogen/simulators/planning/resources/resources.hpp>
#include <halogen/simulators/planning/setup.hpp>

namespace halogen::detail {

/// Where a simulation runs: its ranks, and what this one has taken of its machine.
class Placement {
public:
    /// Collective. Throws InputError on all ranks.
    Placement(const Options& options, bool has_cuda_kernels);

    const RankGroup& ranks() const { return ranks_; }
    const Resources& resources() const { return resources_; }
    Workspace& workspace() { return *workspace_; }

    /// Collective. As `decompose`, for these ranks, with a depth that all of them allow.
    Decomposition share_out(const ModelType& type, const RunRecord& record,
                            const EngineOptions& options) const;
    Domain domain(const Decomposition& shares) {
        return {ranks_, shares.partition, workspace(), shares.loopback};
    }

private:
    RankGroup ranks_;
    Resources resources_;
    std::optional<Workspace> workspace_;
};

}  // namespace halogen::detail
