#pragma once

#include <cstddef>
#include <string>

#include <halogen/core/error.hpp>
#include <halogen/storage/memory/space.hpp>

namespace halogen {

/// A CUDA call failed. The message has the call, its file and line, and CUDA's name for the fault.
class CudaError : public Error {
public:
    CudaError(int code, const std::string& message) : Error(message), code_(code) {}

    int code() const noexcept { return code_; }  ///< The cudaError_t.

private:
    int code_;
};

/// An allocation was refused. The device and all earlier allocations stay usable.
class OutOfMemory : public Error {
public:
    /// `limit` ends the message, where something other than the amount of memory is the cause.
    OutOfMemory(Space space, std::size_t requested, std::size_t available,
                const std::string& limit = "");

    Space space() const noexcept { return space_; }
    std::size_t requested() const noexcept { return requested_; }  ///< In bytes.
    std::size_t available() const noexcept { return available_; }  ///< The bytes free at the time.

private:
    Space space_;
    std::size_t requested_, available_;
};

/// Something needs a GPU, and there is no GPU, no driver, or no CUDA in this build.
class NoDevice : public Error {
public:
    using Error::Error;
};

}  // namespace halogen
