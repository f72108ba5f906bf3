#pragma once

#include <array>
#include <optional>
#include <vector>

#include <halogen/core/geometry/boundary.hpp>
#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/geometry/stack.hpp>

namespace halogen::detail {

/// The ranks along each axis whose cuts cost least, with no split thinner than `reach`.
/// If no layout of all ranks is thick enough, it is one of as many as can be used.
Coord best_layout(const Geometry& geometry, Periodic periodic, int reach, int ranks,
                  int ranks_per_node);

/// `asked`, completed and checked; or the best layout if it is all zeros. Throws InputError.
Coord choose_layout(const Geometry& geometry, Periodic periodic, int reach, int ranks, Coord asked,
                    int ranks_per_node);

/// Cuts the grid into boxes by planes, and gives each rank one. Ranks past the last box are idle.
/// It stores the cuts only, so its size goes with the ranks along an axis, not with all ranks.
class Partition {
public:
    /// Even cuts. Each run of `ranks_per_node` ranks gets a compact block, if the layout allows.
    Partition(const Geometry& geometry, Periodic periodic, Coord layout, int ranks_per_node = 1);

    /// For a stack of such grids, which must not be cut along z. The members are shared among so
    /// many *groups* of ranks, each of which is like this partition's.
    Partition stacked(int members, int groups) const;
    /// The inverse: how a group cuts each of its members.
    Partition of_group() const;
    const Stack& stack() const { return stack_; }
    /// All cells of one member.
    Box member_box() const { return stack_.part_of(whole(), 0); }

    int dims() const { return dims_; }
    Coord layout() const { return layout_; }
    int working_ranks() const { return layout_.x * layout_.y * layout_.z; }
    Box whole() const { return {{}, {cuts_[0].back(), cuts_[1].back(), cuts_[2].back()}}; }
    Periodic periodic() const { return periodic_; }
    bool periodic(int axis) const { return periodic_[axis]; }

    /// A working rank's place in the layout, and the inverse.
    Coord place_of(int rank) const;
    int rank_at(Coord place) const;
    /// Empty for an idle rank.
    Box box_of(int rank) const;
    /// The rank one step away along each axis, if there is one. It may be `rank` itself.
    /// Members are no neighbours of each other.
    std::optional<int> neighbour(int rank, Coord direction) const;
    /// The ranks that own a part of `box`.
    std::vector<int> ranks_in(const Box& box) const;

    /// From 0 to the axis's size.
    const std::vector<int>& cuts(int axis) const { return cuts_[axis]; }
    void set_cuts(int axis, std::vector<int> cuts) {
        cuts_[axis] = std::move(cuts);
        stack_.thickness = cuts_[2].back() / stack_.count();
    }
    /// Keeps the boxes. Any axis that it gains has one cell.
    void reshape(int dims, Periodic periodic) {
        dims_ = dims;
        periodic_ = periodic;
    }
    int thinnest(int axis) const;

    friend bool operator==(const Partition&, const Partition&) = default;

private:
    int dims_;
    Periodic periodic_;
    Coord layout_;
    Coord node_block_;
    std::array<std::vector<int>, 3> cuts_;
    Stack stack_;
};

}  // namespace halogen::detail
