#pragma once

// Rewriting a StridedCopy without changing what it copies.

#include <algorithm>
#include <cstddef>

#include <halogen/storage/copy/strided_copy.hpp>

namespace halogen::detail {

inline Index element_count(const StridedCopy& copy) {
    return copy.extent[0] * copy.extent[1] * copy.extent[2] * copy.extent[3];
}

inline bool is_empty(const StridedCopy& copy) {
    return copy.extent[0] <= 0 || copy.extent[1] <= 0 || copy.extent[2] <= 0 || copy.extent[3] <= 0;
}

/// Whether each row along axis 0 is one run of bytes, in the source too if there is one.
inline bool has_dense_rows(const StridedCopy& copy) {
    return copy.to_stride[0] == 1 && (copy.from == nullptr || copy.from_stride[0] == 1);
}

/// The slowest axis longer than 1, or else 0.
inline int last_axis(const StridedCopy& copy) {
    int axis = 3;
    while (axis > 0 && copy.extent[axis] == 1) --axis;
    return axis;
}

/// Moves both addresses by `count` elements along `axis`.
inline void advance(StridedCopy& copy, int axis, Index count) {
    copy.to = static_cast<std::byte*>(copy.to) + count * copy.element_size * copy.to_stride[axis];
    if (copy.from != nullptr)
        copy.from = static_cast<const std::byte*>(copy.from) +
                    count * copy.source_size() * copy.from_stride[axis];
}

/// Drops axes of extent 1 and joins those that continue each other, which makes rows long.
inline StridedCopy merge_axes(const StridedCopy& copy) {
    StridedCopy merged = copy;
    int count = 0;
    for (int axis = 0; axis < 4; ++axis) {
        const Index extent = copy.extent[axis], to = copy.to_stride[axis];
        const Index from = copy.from != nullptr ? copy.from_stride[axis] : 0;
        if (extent == 1) continue;
        const int last = count - 1;
        if (count > 0 && to == merged.to_stride[last] * merged.extent[last] &&
            from == merged.from_stride[last] * merged.extent[last]) {
            merged.extent[last] *= extent;
            continue;
        }
        merged.extent[count] = extent;
        merged.to_stride[count] = to;
        merged.from_stride[count++] = from;
    }
    for (int axis = count; axis < 4; ++axis) {
        merged.extent[axis] = 1;
        merged.to_stride[axis] = merged.from_stride[axis] = axis == 0 ? 1 : 0;
    }
    return merged;
}

/// Cuts `copy` along its slowest axes into pieces of at most `limit` elements, at least 1.
template <class Visit>
void for_each_piece(const StridedCopy& copy, Index limit, const Visit& visit) {
    const Index count = element_count(copy);
    if (count <= limit) return visit(copy);
    const int axis = last_axis(copy);
    const Index step = std::max<Index>(1, limit / (count / copy.extent[axis]));
    for (Index begin = 0; begin < copy.extent[axis]; begin += step) {
        StridedCopy piece = copy;
        advance(piece, axis, begin);
        piece.extent[axis] = std::min(step, copy.extent[axis] - begin);
        for_each_piece(piece, limit, visit);
    }
}

}  // namespace halogen::detail
