#pragma once

#include <vector>

#include <halogen/comm/partition.hpp>

namespace halogen::detail {

/// What lies beyond a face of a rank's box.
enum class Beyond {
    nothing,  ///< An axis that the grid lacks, or the grid's own face.
    itself,   ///< The other end of a periodic axis that is not split.
    rank,
};

struct HaloMessage {
    int peer;
    Coord direction;
    Box send, receive;
};

/// The shape of one rank's halo. It moves no data.
class Halo {
public:
    /// With `loopback`, a rank sends messages to itself in place of copying.
    Halo(const Partition& partition, int rank, bool loopback);

    const Box& owned() const { return owned_; }
    Beyond beyond(int axis, int side) const { return beyond_[axis][side]; }
    bool has(Beyond kind) const;

    /// The owned box, moved outwards by `width` at each face with that `kind` beyond it.
    Box grown(Box box, Beyond kind, int width) const;
    /// The owned box and its halos.
    Box with_halo(int width) const {
        return grown(grown(owned_, Beyond::itself, width), Beyond::rank, width);
    }

    /// One for each direction with a neighbour; only across faces unless `diagonals`. Their boxes
    /// include the halos that the rank has from itself, so those are filled first.
    std::vector<HaloMessage> messages(int width, bool diagonals) const;

private:
    Box owned_;
    std::array<std::array<Beyond, 2>, 3> beyond_{};
    std::vector<std::pair<Coord, int>> neighbours_;
};

}  // namespace halogen::detail
