#pragma once

#include <cstddef>

#include <halogen/storage/device/handle.hpp>
#include <halogen/storage/device/stream.hpp>

namespace halogen {

/// A mark in a stream. Converts to cudaEvent_t; has `get`, `empty`, `release` and `reset`.
/// An event that is empty or was never recorded is done.
class Event : public detail::Handle<CUevent_st> {
public:
    enum class Timing { off, on };

    /// A new event on the current device. Empty where there is no GPU.
    Event() : Event(Timing::off) {}
    explicit Event(Timing timing);
    /// Empty, without touching CUDA.
    Event(std::nullptr_t) noexcept {}
    explicit Event(CUevent_st* adopted) noexcept : Handle(adopted) {}

    /// Marks the end of the work now in `stream`.
    void record(const Stream& stream);
    bool done() const;
    void wait() const;
};

/// The GPU's time between two recorded events with Timing::on. Waits for both; 0 if one is empty.
double seconds_between(const Event& start, const Event& stop);

}  // namespace halogen
