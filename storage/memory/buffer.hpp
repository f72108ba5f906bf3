#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include <halogen/storage/copy/deep_copy.hpp>
#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/allocation.hpp>
#include <halogen/storage/memory/view.hpp>

namespace halogen {
namespace detail {

/// Throws OutOfMemory also where the bytes are too many to count.
Allocation allocate_elements(Space space, std::size_t count, std::size_t element_size);
void fill_zero(const Allocation& memory);
[[noreturn]] void throw_bad_index(std::size_t index, std::size_t size);
/// Throws Error unless a view of these extents fits in `size` elements.
void check_view_fits(std::span<const Index> extents, std::size_t size);

}  // namespace detail

/// Owns a fixed number of elements in one memory space. Copies are deep. Making one blocks until
/// its elements are set, and throws OutOfMemory or NoDevice.
template <class T, Space Where>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>, "Elements must be trivially copyable.");
    static_assert(alignof(T) <= memory_alignment, "Elements are aligned to at most 256 bytes.");
    static constexpr bool on_host = Where != Space::device;

public:
    using value_type = T;
    static constexpr Space space = Where;

    Buffer() = default;
    /// All bytes zero.
    explicit Buffer(std::size_t size) : memory_(allocate(size)) { detail::fill_zero(memory_); }
    Buffer(std::size_t size, const T& value) : memory_(allocate(size)) { deep_copy(view(), value); }
    // A template, so that Buffer(0, 1) is not taken for a null pointer and a count.
    template <std::convertible_to<const T*> Pointer>
    Buffer(Pointer host, std::size_t size) : memory_(allocate(size)) {
        load(host);
    }
    explicit Buffer(const std::vector<T>& host) : Buffer(host.data(), host.size()) {}

    Buffer(const Buffer& other) : memory_(allocate(other.size())) { *this = other; }
    /// Keeps its memory if the sizes are equal, and its elements if there is no memory for more.
    Buffer& operator=(const Buffer& other) {
        if (this == &other) return *this;
        if (size() != other.size()) memory_ = allocate(other.size());
        deep_copy(view(), other.view());
        return *this;
    }
    /// A move leaves its source empty.
    Buffer(Buffer&&) noexcept = default;
    Buffer& operator=(Buffer&&) noexcept = default;

    T* data() noexcept { return static_cast<T*>(memory_.data()); }
    const T* data() const noexcept { return static_cast<const T*>(memory_.data()); }
    std::size_t size() const noexcept { return byte_size() / sizeof(T); }
    std::size_t byte_size() const noexcept { return memory_.size(); }
    bool empty() const noexcept { return byte_size() == 0; }

    /// Copy `size()` elements from and to host memory, pinned or not, as deep_copy does.
    void load(const T* host, const Stream& stream = nullptr) {
        detail::copy_bytes(data(), Where, host, Space::host, byte_size(), stream);
    }
    void save(T* host, const Stream& stream = nullptr) const {
        detail::copy_bytes(host, Space::host, data(), Where, byte_size(), stream);
    }

    View<T, 1, Where> view() { return {data(), size()}; }
    View<const T, 1, Where> view() const { return {data(), size()}; }

    /// The first elements, as an array of these extents. Throws Error if there are too few.
    template <Layout Order = Layout::left, std::integral... Rest>
    auto view(Index first, Rest... rest) {
        return shaped<Order>(data(), first, rest...);
    }
    template <Layout Order = Layout::left, std::integral... Rest>
    auto view(Index first, Rest... rest) const {
        return shaped<Order>(data(), first, rest...);
    }

    // clang-format off
    std::span<T> span() noexcept requires on_host { return {data(), size()}; }
    std::span<const T> span() const noexcept requires on_host { return {data(), size()}; }
    T* begin() noexcept requires on_host { return data(); }
    T* end() noexcept requires on_host { return data() + size(); }
    const T* begin() const noexcept requires on_host { return data(); }
    const T* end() const noexcept requires on_host { return data() + size(); }
    T& operator[](std::size_t i) noexcept requires on_host { return data()[i]; }
    const T& operator[](std::size_t i) const noexcept requires on_host { return data()[i]; }
    /// Throws Error past the end.
    T& at(std::size_t i) requires on_host { return data()[checked(i)]; }
    const T& at(std::size_t i) const requires on_host { return data()[checked(i)]; }
    // clang-format on

private:
    static detail::Allocation allocate(std::size_t size) {
        return detail::allocate_elements(Where, size, sizeof(T));
    }

    std::size_t checked(std::size_t i) const {
        if (i >= size()) detail::throw_bad_index(i, size());
        return i;
    }

    template <Layout Order, class Element, class... Extents>
    auto shaped(Element* first, Extents... extents) const {
        const Index list[] = {static_cast<Index>(extents)...};
        detail::check_view_fits(list, size());
        return View<Element, sizeof...(Extents), Where, Order>(first, extents...);
    }

    detail::Allocation memory_;
};

template <class T>
using HostBuffer = Buffer<T, Space::host>;
template <class T>
using PinnedBuffer = Buffer<T, Space::pinned>;
template <class T>
using ManagedBuffer = Buffer<T, Space::managed>;

}  // namespace halogen
