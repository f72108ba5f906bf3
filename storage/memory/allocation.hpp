#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <halogen/storage/device/errors.hpp>
#include <halogen/storage/memory/space.hpp>

namespace halogen::detail {

/// Owns uninitialised memory. Buffers and pools get all theirs here.
///
/// Host memory never involves CUDA. From 2 MiB up it is aligned for huge pages and left untouched,
/// so each page lands near the thread that first writes it.
class Allocation {
public:
    Allocation() = default;
    /// Throws OutOfMemory or NoDevice. Zero bytes give a null pointer, in any space.
    Allocation(Space space, std::size_t bytes);
    ~Allocation();

    Allocation(Allocation&& other) noexcept { swap(other); }
    Allocation& operator=(Allocation&& other) noexcept {
        Allocation(std::move(other)).swap(*this);
        return *this;
    }

    void* data() const noexcept { return data_; }
    std::size_t size() const noexcept { return size_; }  ///< In bytes.
    Space space() const noexcept { return space_; }

private:
    void swap(Allocation& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(space_, other.space_);
    }

    void* data_ = nullptr;
    std::size_t size_ = 0;
    Space space_ = Space::host;
};

/// How many allocations CUDA has made for this process's Allocations so far.
std::uint64_t allocation_count() noexcept;

}  // namespace halogen::detail
