#pragma once

// Device memory and events that another process of the host can use.

#include <array>
#include <cstdint>
#include <memory>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/storage/device/event.hpp>

namespace halogen::detail {

/// What another process needs in order to open an IpcMemory.
struct IpcHandles {
    using Handle = std::array<char, 64>;
    Handle memory;
    std::array<Handle, 2> events;
};

struct IpcMemory {
    std::byte* data = nullptr;
    Index bytes = 0;  ///< Known to its owner only.
    std::array<Event, 2> events{nullptr, nullptr};
    IpcHandles handles{};
};

/// At least so many bytes on the current device. CUDA forbids freeing them while another process
/// has them open, which their owner cannot know, so they are kept for the next call instead.
/// Throws OutOfMemory, or CudaError where the system has no IPC.
std::shared_ptr<IpcMemory> export_memory(Index bytes);

/// Maps another process's memory for the current device. Throws CudaError if it is out of reach.
std::shared_ptr<IpcMemory> open_memory(const IpcHandles& handles);

/// A hash of the current device's UUID, and so the same in every process. It is never 0.
std::uint64_t device_identity();

/// The device that the calling thread has chosen or used, or -1 if it has done neither.
int device_in_use();

}  // namespace halogen::detail
