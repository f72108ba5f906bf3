#pragma once

#include <concepts>
#include <type_traits>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/storage/memory/space.hpp>

namespace halogen {

enum class Layout {
    left,     ///< Dense, the first index fastest, as in Fortran and Halogen's grids.
    right,    ///< Dense, the last index fastest, as in C.
    strided,  ///< Any stride on each axis, negative ones too.
};

namespace detail {

/// Throws Error if an extent is negative.
void check_extents(const Index* extents, int rank);
/// Throws Error unless 0 <= begin <= end <= extent.
void check_slice(int axis, Index begin, Index end, Index extent);

}  // namespace detail

/// An array of 1 to 4 axes in memory that something else owns. Pass it to kernels by value.
template <class T, int Rank, Space Where, Layout Order = Layout::left>
class View {
    static_assert(Rank >= 1 && Rank <= 4, "A view has 1 to 4 axes.");

public:
    using value_type = std::remove_const_t<T>;
    static constexpr int rank = Rank;
    static constexpr Space space = Where;
    static constexpr Layout layout = Order;

    View() = default;

    template <std::integral... Extents>
        requires(sizeof...(Extents) == Rank && Order != Layout::strided)
    HALOGEN_FN View(T* data, Extents... extents)
        : data_(data), extent_{static_cast<Index>(extents)...} {
        check();
        Index stride = 1;
        for (int i = 0; i < Rank; ++i) {
            const int axis = Order == Layout::left ? i : Rank - 1 - i;
            stride_[axis] = stride;
            stride *= extent_[axis];
        }
    }

    /// Strides count elements.
    HALOGEN_FN View(T* data, const Index (&extents)[Rank], const Index (&strides)[Rank])
        requires(Order == Layout::strided)
        : data_(data) {
        for (int axis = 0; axis < Rank; ++axis) {
            extent_[axis] = extents[axis];
            stride_[axis] = strides[axis];
        }
        check();
    }

    /// Converts to const elements, and to the strided layout.
    template <class U, Layout Other>
        requires((std::same_as<T, U> || std::same_as<T, const U>) &&
                 (Order == Other || Order == Layout::strided))
    HALOGEN_FN View(const View<U, Rank, Where, Other>& other) : data_(other.data()) {
        for (int axis = 0; axis < Rank; ++axis) {
            extent_[axis] = other.extent(axis);
            stride_[axis] = other.stride(axis);
        }
    }

    HALOGEN_FN T* data() const { return data_; }
    HALOGEN_FN Index extent(int axis) const { return extent_[axis]; }
    HALOGEN_FN Index stride(int axis) const { return axis == unit_axis ? 1 : stride_[axis]; }
    HALOGEN_FN Index size() const {
        Index count = 1;
        for (int axis = 0; axis < Rank; ++axis) count *= extent_[axis];
        return count;
    }
    HALOGEN_FN bool empty() const { return size() == 0; }

    /// Unchecked.
    template <std::integral... Indices>
    HALOGEN_FN T& operator()(Indices... indices) const {
        static_assert(sizeof...(Indices) == Rank, "A view takes one index for each axis.");
#ifndef __CUDACC__
        static_assert(Where != Space::device, "The host cannot read device memory: deep_copy it.");
#endif
        const Index at[] = {static_cast<Index>(indices)...};
        Index offset = 0;
        for (int axis = 0; axis < Rank; ++axis) offset += at[axis] * stride(axis);
        return data_[offset];
    }

private:
    // Known to the compiler, so that loops along it vectorise.
    static constexpr int unit_axis = Order == Layout::left    ? 0
                                     : Order == Layout::right ? Rank - 1
                                                              : -1;

    HALOGEN_FN void check() const {
#ifndef __CUDA_ARCH__
        detail::check_extents(extent_, Rank);
#endif
    }

    T* data_ = nullptr;
    Index extent_[Rank]{};
    Index stride_[Rank]{};
};

/// The indices from `begin` up to, and not including, `end`.
struct Range {
    Index begin, end;
};

/// The whole of an axis.
struct All {};
inline constexpr All all{};

namespace detail {

HALOGEN_FN Range range_of(Index index, Index /*extent*/) { return {index, index + 1}; }
HALOGEN_FN Range range_of(Range range, Index /*extent*/) { return range; }
HALOGEN_FN Range range_of(All, Index extent) { return {0, extent}; }

}  // namespace detail

/// Part of a view. Each slice is a Range, `all`, or an index, which drops its axis. On the host, a
/// slice outside the view throws Error.
template <class T, int Rank, Space Where, Layout Order, class... Slices>
HALOGEN_FN auto subview(const View<T, Rank, Where, Order>& view, Slices... slices) {
    static_assert(sizeof...(Slices) == Rank, "A subview takes one slice for each axis.");
    constexpr int kept = (0 + ... + (std::is_integral_v<Slices> ? 0 : 1));
    static_assert(kept > 0, "A subview keeps at least one axis: index the view for one element.");

    int next = 0;
    const Range ranges[] = {detail::range_of(slices, view.extent(next++))...};
    const bool dropped[] = {std::is_integral_v<Slices>...};
    Index extents[kept]{}, strides[kept]{}, offset = 0;
    bool empty = false;
    for (int axis = 0, out = 0; axis < Rank; ++axis) {
        const Range range = ranges[axis];
#ifndef __CUDA_ARCH__
        detail::check_slice(axis, range.begin, range.end, view.extent(axis));
#endif
        offset += range.begin * view.stride(axis);
        empty = empty || range.begin == range.end;
        if (dropped[axis]) continue;
        extents[out] = range.end - range.begin;
        strides[out++] = view.stride(axis);
    }
    // An empty part's first element may lie outside the memory.
    T* const first = empty ? view.data() : view.data() + offset;
    return View<T, kept, Where, Layout::strided>(first, extents, strides);
}

}  // namespace halogen
