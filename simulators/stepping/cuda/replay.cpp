#include <halogen/simulators/stepping/cuda/replay.hpp>
#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/graph.hpp>

namespace halogen::detail {

void Replay::capture(int kind, const Stream& stream, const std::function<void()>& enqueue) {
    kind_ = kind;
    const Graph graph = Graph::capture(stream, enqueue);
#if HALOGEN_HAS_CUDA
    Handle<CUgraphExec_st>& known = graphs_[kind];
    if (!known.empty()) {
        cudaGraphExecUpdateResultInfo why{};
        const cudaError_t status = cudaGraphExecUpdate(known, graph, &why);
        if (status != cudaErrorGraphExecUpdateFailure) return HALOGEN_CUDA_CHECK(status);
        ignore_cuda(status);
    }
    cudaGraphExec_t made = nullptr;
    HALOGEN_CUDA_CHECK(
        cudaGraphInstantiateWithFlags(&made, graph, cudaGraphInstantiateFlagUseNodePriority));
    known.reset(made);
#endif
}

void Replay::launch([[maybe_unused]] const Stream& stream) const {
#if HALOGEN_HAS_CUDA
    HALOGEN_CUDA_CHECK(cudaGraphLaunch(graphs_.at(kind_), stream));
#endif
}

}  // namespace halogen::detail
