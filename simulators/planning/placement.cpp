#include <halogen/simulators/planning/placement.hpp>

namespace halogen::detail {

Placement::Placement(const Options& options, bool has_cuda_kernels)
    : ranks_(options.communicator),
      resources_(claim_resources(ranks_.all, ranks_.node, options, has_cuda_kernels)) {
    ranks_.all.agree([&] {
        workspace_.emplace(resources_.backend == Backend::cuda ? Space::device : Space::host,
                           resources_.threads);
    });
}

Decomposition Placement::share_out(const ModelType& type, const RunRecord& record,
                                   const EngineOptions& options) const {
    const Communicator& all = ranks_.all;
    // Nodes of unequal sizes are made of blocks that divide them all.
    int block = all.reduce(ranks_.node.size(), MPI_MIN);
    while (all.reduce(ranks_.node.size() % block, MPI_MAX) != 0) --block;
    std::optional<Decomposition> shares;
    all.agree([&] {
        shares = decompose(type, record.geometry, record.boundaries, options, all.size(), block);
    });
    shares->max_depth = all.reduce(shares->max_depth, MPI_MIN);
    return *shares;
}

}  // namespace halogen::detail
