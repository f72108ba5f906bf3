#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <utility>

#include <halogen/storage/copy/copy_axes.hpp>
#include <halogen/storage/copy/copy_plan.hpp>

namespace halogen::detail {
namespace {

// The copy engine pays for each row, so a kernel is faster on shorter ones.
constexpr Index shortest_pitched_row = 512;
constexpr Index largest_pitch = std::numeric_limits<int>::max();

/// Reorders and reverses the axes so that the copy walks forwards through `leader`'s memory.
StridedCopy walk_along(const AnyView& leader, const AnyView& to, const AnyView& from) {
    std::array<std::pair<Index, int>, 4> order;
    for (int axis = 0; axis < 4; ++axis) order[axis] = {std::abs(leader.stride[axis]), axis};
    std::sort(order.begin(), order.end());

    StridedCopy copy{to.data, from.data, static_cast<int>(to.element_size)};
    for (int i = 0; i < 4; ++i) {
        const int axis = order[i].second;
        copy.extent[i] = to.extent[axis];
        copy.to_stride[i] = to.stride[axis];
        copy.from_stride[i] = from.stride[axis];
        if (leader.stride[axis] >= 0) continue;
        advance(copy, i, copy.extent[i] - 1);
        copy.to_stride[i] = -copy.to_stride[i];
        copy.from_stride[i] = -copy.from_stride[i];
    }
    return merge_axes(copy);
}

/// Whether one side is rows at a pitch, in slices that are whole numbers of rows apart.
bool is_pitched(const StridedCopy& copy, const Index (&stride)[4]) {
    if (stride[1] < copy.extent[0] || stride[1] * copy.element_size > largest_pitch) return false;
    if (copy.extent[2] == 1) return true;
    const Index rows = stride[2] / stride[1];
    return stride[2] % stride[1] == 0 && rows >= copy.extent[1] && rows <= largest_pitch;
}

CopyMethod choose_method(const StridedCopy& copy, Space to, Space from) {
    if (!needs_device(to) && !needs_device(from)) return CopyMethod::host;
    const bool dense_rows = has_dense_rows(copy);
    if (dense_rows && last_axis(copy) == 0) return CopyMethod::memcpy;
    if (needs_device(to) && needs_device(from)) return CopyMethod::kernel;
    if (dense_rows && last_axis(copy) < 3 &&
        copy.extent[0] * copy.element_size >= shortest_pitched_row &&
        is_pitched(copy, copy.to_stride) && is_pitched(copy, copy.from_stride))
        return CopyMethod::pitched;
    return to == Space::host || from == Space::host ? CopyMethod::staged : CopyMethod::kernel;
}

}  // namespace

CopyPlan plan_copy(const AnyView& to, const AnyView& from) {
    // Scattered access costs most across the bus, and otherwise most when writing.
    const bool uploads = needs_device(to.space) && !needs_device(from.space);
    const StridedCopy copy = walk_along(uploads ? from : to, to, from);
    return {choose_method(copy, to.space, from.space), copy};
}

}  // namespace halogen::detail
