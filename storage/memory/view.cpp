#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/storage/memory/view.hpp>

namespace halogen::detail {

void check_extents(const Index* extents, int rank) {
    for (int axis = 0; axis < rank; ++axis)
        if (extents[axis] < 0)
            throw Error(
                fmt::format("a view cannot have extent {} on axis {}", extents[axis], axis));
}

void check_slice(int axis, Index begin, Index end, Index extent) {
    if (begin < 0 || begin > end || end > extent)
        throw Error(fmt::format("the slice [{}, {}) is not within axis {}, of extent {}", begin,
                                end, axis, extent));
}

}  // namespace halogen::detail
