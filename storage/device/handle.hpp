#pragma once

#include <memory>

// What cudaStream_t, cudaEvent_t, cudaGraph_t and cudaGraphExec_t point to.
struct CUstream_st;
struct CUevent_st;
struct CUgraph_st;
struct CUgraphExec_st;

namespace halogen::detail {

struct DestroyHandle {
    void operator()(CUstream_st* stream) const noexcept;
    void operator()(CUevent_st* event) const noexcept;
    void operator()(CUgraph_st* graph) const noexcept;
    void operator()(CUgraphExec_st* executable) const noexcept;
};

/// Owns one CUDA handle, or none.
template <class Object>
class Handle {
public:
    Handle() = default;
    explicit Handle(Object* adopted) noexcept : object_(adopted) {}

    Object* get() const noexcept { return object_.get(); }
    operator Object*() const noexcept { return get(); }
    bool empty() const noexcept { return !object_; }

    /// Gives the handle to the caller, who must destroy it.
    [[nodiscard]] Object* release() noexcept { return object_.release(); }
    /// Destroys the handle, and adopts another or none.
    void reset(Object* adopted = nullptr) noexcept { object_.reset(adopted); }

private:
    std::unique_ptr<Object, DestroyHandle> object_;
};

}  // namespace halogen::detail
