#pragma once

#include <cstddef>
#include <functional>

#include <halogen/storage/device/event.hpp>
#include <halogen/storage/device/handle.hpp>
#include <halogen/storage/device/stream.hpp>

namespace halogen {

/// GPU work that is recorded once and launched many times. Converts to cudaGraph_t.
class Graph {
public:
    /// A new graph without nodes. Empty where there is no GPU.
    Graph();
    /// Empty, without touching CUDA. Launching it does nothing.
    Graph(std::nullptr_t) noexcept {}
    explicit Graph(CUgraph_st* adopted) noexcept : graph_(adopted) {}

    /// Records, and does not run, what `enqueue` puts on `stream`. It must neither wait nor
    /// allocate. If it throws, the stream stays usable. Throws Error on an empty stream.
    static Graph capture(const Stream& stream, const std::function<void()>& enqueue);

    /// Prepares the nodes, as they are now, for launching. The first launch does so if need be.
    void instantiate();
    void launch(const Stream& stream);
    /// Whether the last launch has ended.
    bool done() const { return launched_.done(); }
    void wait() const { launched_.wait(); }

    CUgraph_st* get() const noexcept { return graph_; }
    operator CUgraph_st*() const noexcept { return graph_; }
    bool empty() const noexcept { return graph_.empty(); }
    /// Gives the handle to the caller, who must destroy it.
    [[nodiscard]] CUgraph_st* release() noexcept {
        CUgraph_st* const graph = graph_.release();
        reset();
        return graph;
    }
    /// Destroys the handle, and adopts another or none.
    void reset(CUgraph_st* adopted = nullptr) noexcept { *this = Graph(adopted); }

private:
    detail::Handle<CUgraph_st> graph_;
    detail::Handle<CUgraphExec_st> executable_;
    Event launched_{nullptr};
};

}  // namespace halogen
