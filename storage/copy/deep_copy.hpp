#pragma once

#include <cstddef>
#include <type_traits>

#include <halogen/storage/device/errors.hpp>
#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/view.hpp>

namespace halogen {
namespace detail {

/// A view without its type. Strides count elements.
struct AnyView {
    void* data = nullptr;
    Space space = Space::host;
    Index element_size = 1;
    int rank = 1;
    Index extent[4]{1, 1, 1, 1};
    Index stride[4]{};
};

template <class T, int Rank, Space Where, Layout Order>
AnyView erase_type(const View<T, Rank, Where, Order>& view) {
    static_assert(std::is_trivially_copyable_v<T>, "Elements must be trivially copyable.");
    AnyView any{const_cast<std::remove_const_t<T>*>(view.data()), Where, sizeof(T), Rank};
    for (int axis = 0; axis < Rank; ++axis) {
        any.extent[axis] = view.extent(axis);
        any.stride[axis] = view.stride(axis);
    }
    return any;
}

void copy_view(const AnyView& to, const AnyView& from, const Stream& stream);
void fill_view(const AnyView& to, const void* element, const Stream& stream);

/// deep_copy for plain bytes, in spaces that are known only at run time.
void copy_bytes(void* to, Space to_space, const void* from, Space from_space, std::size_t bytes,
                const Stream& stream);

}  // namespace detail

/// Copies each element to the same indices, between any spaces and layouts. The views must not
/// overlap. Unequal extents throw Error.
///
/// Without a stream it blocks. With one it follows that stream's work, and the memory must last
/// until the stream is done. Pageable host memory, or host memory on both sides, may block anyway.
template <class T, class U, int Rank, Space To, Space From, Layout ToOrder, Layout FromOrder>
void deep_copy(const View<T, Rank, To, ToOrder>& to, const View<U, Rank, From, FromOrder>& from,
               const Stream& stream = nullptr) {
    static_assert(std::is_same_v<T, std::remove_const_t<U>>,
                  "deep_copy needs a writable destination of the source's element type.");
    detail::copy_view(detail::erase_type(to), detail::erase_type(from), stream);
}

/// Sets every element. `value` is read before the call returns.
template <class T, int Rank, Space To, Layout Order>
void deep_copy(const View<T, Rank, To, Order>& to, const std::type_identity_t<T>& value,
               const Stream& stream = nullptr) {
    static_assert(!std::is_const_v<T>, "deep_copy needs a writable destination.");
    detail::fill_view(detail::erase_type(to), &value, stream);
}

/// Frees the pinned memory that deep_copy keeps for staging. Call it before cudaDeviceReset.
void release_staging_memory();

}  // namespace halogen
