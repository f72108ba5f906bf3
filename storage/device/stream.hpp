#pragma once

#include <cstddef>

#include <halogen/storage/device/handle.hpp>

namespace halogen {

class Event;

/// A queue of GPU work. Converts to cudaStream_t; has `get`, `empty`, `release` and `reset`.
///
/// Work that this library is given with an empty stream has ended when the call returns, so an
/// empty stream is always done, and host and device code can share one path.
class Stream : public detail::Handle<CUstream_st> {
public:
    enum class Priority { normal, high };

    /// A new stream on the current device, not ordered with CUDA's default stream. Empty where
    /// there is no GPU.
    Stream() : Stream(Priority::normal) {}
    explicit Stream(Priority priority);
    /// Empty, without touching CUDA.
    Stream(std::nullptr_t) noexcept {}
    explicit Stream(CUstream_st* adopted) noexcept : Handle(adopted) {}

    bool done() const;
    /// Blocks until all queued work has ended.
    void wait() const;
    /// Holds later work back until `event`, as last recorded, is done. Only an empty stream blocks.
    void wait_for(const Event& event) const;
};

}  // namespace halogen
