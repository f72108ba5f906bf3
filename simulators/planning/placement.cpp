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
                                   const TestOptions& options) const {
    const Communicator& all = ranks_.all;
    const int on_node = ranks_.node.size();
    const bool even_nodes = all.reduce(on_node, MPI_MIN) == all.reduce(on_node, MPI_MAX);
    std::optional<Decomposition> shares;
    all.agree([&] {
        shares = decompose(type, record.geometry, record.boundaries, options, all.size(),
                           even_nodes ? on_node : 1);
    });
    shares->max_depth = all.reduce(shares->max_depth, MPI_MIN);
    return *shares;
}

}  // namespace halogen::detail
