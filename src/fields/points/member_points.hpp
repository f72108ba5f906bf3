#pragma once

// Where a run has members, a list of points has those of one member after another.

#include <span>
#include <vector>

#include <halogen/core/geometry/stack.hpp>

namespace halogen::detail {

template <class T>
std::vector<T> repeated(std::span<const T> items, int times) {
    std::vector<T> all;
    all.reserve(items.size() * times);
    for (int i = 0; i < times; ++i) all.insert(all.end(), items.begin(), items.end());
    return all;
}

/// The member of each point, if each of these has so many.
inline std::vector<int> members_of_points(MemberRange members, Index each) {
    std::vector<int> all;
    for (int member = members.first; member < members.end; ++member)
        all.insert(all.end(), each, member);
    return all;
}

}  // namespace halogen::detail
