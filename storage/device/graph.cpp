#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/device/graph.hpp>

namespace halogen {

#if HALOGEN_HAS_CUDA

void detail::DestroyHandle::operator()(CUgraph_st* graph) const noexcept {
    ignore_cuda(cudaGraphDestroy(graph));
}

void detail::DestroyHandle::operator()(CUgraphExec_st* executable) const noexcept {
    ignore_cuda(cudaGraphExecDestroy(executable));
}

Graph::Graph() {
    if (device_count() == 0) return;
    cudaGraph_t graph = nullptr;
    HALOGEN_CUDA_CHECK(cudaGraphCreate(&graph, 0));
    graph_.reset(graph);
}

Graph Graph::capture(const Stream& stream, const std::function<void()>& enqueue) {
    detail::require_device("capturing a graph");
    if (stream.empty()) throw Error("a graph cannot be captured from an empty stream");
    // In this mode other threads may go on allocating and waiting.
    HALOGEN_CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    cudaGraph_t graph = nullptr;
    try {
        enqueue();
    } catch (...) {
        detail::ignore_cuda(cudaStreamEndCapture(stream, &graph));
        const Graph discarded(graph);
        throw;
    }
    HALOGEN_CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
    return Graph(graph);
}

void Graph::instantiate() {
    if (empty()) return;
    if (launched_.empty()) launched_ = Event();
    cudaGraphExec_t executable = nullptr;
    HALOGEN_CUDA_CHECK(cudaGraphInstantiateWithFlags(&executable, graph_, 0));
    executable_.reset(executable);
}

void Graph::launch(const Stream& stream) {
    if (empty()) return;
    if (executable_.empty()) instantiate();
    HALOGEN_CUDA_CHECK(cudaGraphLaunch(executable_, stream));
    launched_.record(stream);
    if (stream.empty()) wait();
}

#else

void detail::DestroyHandle::operator()(CUgraph_st*) const noexcept {}
void detail::DestroyHandle::operator()(CUgraphExec_st*) const noexcept {}
Graph::Graph() = default;
Graph Graph::capture(const Stream&, const std::function<void()>&) {
    detail::throw_no_device("capturing a graph");
}
void Graph::instantiate() {}
void Graph::launch(const Stream&) {}

#endif

}  // namespace halogen
