#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/geometry/stack.hpp>
#include <halogen/core/text.hpp>

namespace halogen::detail {

std::vector<Box> Stack::boxes(const Box& box, MemberRange some) const {
    if (box.empty() || some.count() == 0) return {};
    if (box.size().z == thickness) return {span(box, some)};
    std::vector<Box> all;
    all.reserve(some.count());
    for (int member = some.first; member < some.end; ++member) all.push_back(place(box, member));
    return all;
}

MemberRange Stack::members_in(const Box& box) const {
    if (box.empty()) return {0, 0};
    return {member_at(box.low), (box.high.z - 1) / thickness + 1};
}

Box Stack::part_of(const Box& box, int member) const {
    const int first = member * thickness;
    return with_range(box, 2, std::max(box.low.z - first, 0),
                      std::min(box.high.z - first, thickness));
}

std::string Stack::cell_text(Coord cell, int dims) const {
    if (members == 0) return position_text(cell, dims);
    return fmt::format("{} of member {}", position_text(within(cell), dims), member_at(cell));
}

std::string Stack::grid_text(Coord size, int dims) const {
    if (members == 0) return size_text(size, dims);
    return fmt::format("{} for {}{}", size_text(size, dims), members > 1 ? "each of " : "",
                       counted(members, "member"));
}

Stack make_stack(int members, Coord size) {
    if (members < 0 || members > max_members)
        throw InputError(
            fmt::format("a run can have up to {} members, and not {}", max_members, members));
    // Half of the axis is left for the members' halos.
    if (members > 0 &&
        (Index{members} * size.z > max_axis / 2 || Box{{}, size}.count() > max_cells / members))
        throw InputError(fmt::format("{} members of this size have too many cells", members));
    return {members, size.z};
}

}  // namespace halogen::detail
