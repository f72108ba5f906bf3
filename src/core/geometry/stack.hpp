#pragma once

// A run's *members* are variants of one model, each on a grid of its own. Its fields hold those
// grids as one *stack*, one after another along z.

#include <string>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

struct MemberRange {
    int first = 0, end = 1;

    static MemberRange only(int member) { return {member, member + 1}; }
    int count() const { return std::max(end - first, 0); }
    bool contains(int member) const { return member >= first && member < end; }
    MemberRange shared_with(MemberRange other) const {
        return {std::max(first, other.first), std::min(end, other.end)};
    }
    friend bool operator==(const MemberRange&, const MemberRange&) = default;
};

inline constexpr int max_members = 1'000'000;

/// A run without members is a stack of one grid.
struct Stack {
    int members = 0;
    int thickness = 1;  ///< A member's cells along z.

    int count() const { return std::max(members, 1); }
    MemberRange all() const { return {0, count()}; }

    /// Where a member has those cells of its own grid.
    Coord place(Coord cell, int member) const { return cell + Coord{0, 0, member * thickness}; }
    Box place(const Box& box, int member) const { return shift(box, place(Coord{}, member)); }
    /// The least box that has those cells of all these members.
    Box span(const Box& box, MemberRange some) const {
        return {place(box.low, some.first), place(box.high, some.end - 1)};
    }
    /// The fewest boxes that have just those cells, in the members' order.
    std::vector<Box> boxes(const Box& box, MemberRange some) const;

    // From places in the stack, back to the members' own grids.
    int member_at(Coord cell) const { return cell.z / thickness; }
    Coord within(Coord cell) const { return {cell.x, cell.y, cell.z % thickness}; }
    MemberRange members_in(const Box& box) const;
    Box part_of(const Box& box, int member) const;
    /// Calls `visit(member, part)` for each member that has a part of the box.
    template <class Visit>
    void for_each_part(const Box& box, Visit visit) const {
        const MemberRange some = members_in(box);
        for (int member = some.first; member < some.end; ++member)
            visit(member, part_of(box, member));
    }

    /// "(3, 4)", or "(3, 4) of member 2".
    std::string cell_text(Coord cell, int dims) const;
    /// "64x64", or "64x64 for each of 8 members".
    std::string grid_text(Coord size, int dims) const;

    friend bool operator==(const Stack&, const Stack&) = default;
};

/// For members whose grids have that size. Throws InputError if there are too many.
Stack make_stack(int members, Coord size);

}  // namespace halogen::detail
