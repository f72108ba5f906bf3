#pragma once

#include <vector>

#include <halogen/comm/partition/partition.hpp>
#include <halogen/core/geometry/reach.hpp>

namespace halogen::detail {

/// What lies beyond a face of a rank's box.
enum class Beyond {
    nothing,  ///< An axis that the grid lacks, or the grid's own face.
    itself,   ///< The other end of a periodic axis that is not split.
    rank,
};

/// The shape of one rank's halo, which is the same in each of its members' own grids. It moves no
/// data.
class Halo {
public:
    struct Neighbour {
        Coord direction;
        int rank;
    };

    /// With `loopback`, a rank sends messages to itself in place of copying.
    Halo(const Partition& partition, int rank, bool loopback);

    const Box& owned() const { return owned_; }
    MemberRange members() const { return members_; }
    Beyond beyond(int axis, int side) const { return beyond_[axis][side]; }
    bool has(Beyond kind) const;
    /// One for each direction, diagonals too, in which there is a rank to send to.
    const std::vector<Neighbour>& neighbours() const { return neighbours_; }

    /// The owned box and its halos.
    Box with_halo(const Reach& reach) const {
        return grown(grown(owned_, Beyond::itself, reach), Beyond::rank, reach);
    }

    /// The cells that this rank receives from the neighbour in a direction, and those that it sends
    /// there. Either box may be empty. If the reach has corners, the boxes include the halos that
    /// the rank copies from itself, so those must be filled first.
    Box incoming(Coord direction, const Reach& reach) const;
    Box outgoing(Coord direction, const Reach& reach) const;

private:
    /// `box`, moved outwards at each face with that `kind` beyond it.
    Box grown(Box box, Beyond kind, const Reach& reach) const;
    Box across(Coord direction, const Reach& reach) const;

    Box owned_;
    MemberRange members_;
    std::array<std::array<Beyond, 2>, 3> beyond_{};
    std::vector<Neighbour> neighbours_;
};

}  // namespace halogen::detail
