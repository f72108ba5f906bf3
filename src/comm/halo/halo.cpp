#include <cstdlib>

#include <halogen/comm/halo/halo.hpp>

namespace halogen::detail {

Halo::Halo(const Partition& partition, int rank, bool loopback)
    : owned_(partition.box_of(rank)), members_(partition.stack().members_in(owned_)) {
    if (partition.stack().members > 0) owned_ = partition.stack().part_of(owned_, members_.first);
    Box directions = cell_box({});
    for (int axis = 0; axis < partition.dims(); ++axis) {
        for (const int side : {0, 1}) {
            Coord direction;
            direction[axis] = 2 * side - 1;
            const auto peer = partition.neighbour(rank, direction);
            if (!peer) continue;
            beyond_[axis][side] = *peer == rank && !loopback ? Beyond::itself : Beyond::rank;
        }
        directions = with_range(directions, axis, beyond_[axis][0] == Beyond::rank ? -1 : 0,
                                beyond_[axis][1] == Beyond::rank ? 2 : 1);
    }
    for_each_cell(directions, [&](Coord direction) {
        if (direction != Coord{})
            neighbours_.push_back({direction, *partition.neighbour(rank, direction)});
    });
}

bool Halo::has(Beyond kind) const {
    return std::ranges::any_of(beyond_,
                               [&](auto sides) { return sides[0] == kind || sides[1] == kind; });
}

Box Halo::grown(Box box, Beyond kind, const Reach& reach) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (beyond_[axis][0] == kind) box.low[axis] -= reach.low[axis];
        if (beyond_[axis][1] == kind) box.high[axis] += reach.high[axis];
    }
    return box;
}

// The extent of a message on the axes that are at right angles to its direction.
Box Halo::across(Coord direction, const Reach& reach) const {
    if (reach.corners) return grown(owned_, Beyond::itself, reach);
    const bool diagonal = std::abs(direction.x) + std::abs(direction.y) + std::abs(direction.z) > 1;
    return diagonal ? Box{} : owned_;
}

Box Halo::incoming(Coord direction, const Reach& reach) const {
    Box box = across(direction, reach);
    for (int axis = 0; axis < 3 && !box.empty(); ++axis) {
        const int low = owned_.low[axis], high = owned_.high[axis];
        if (direction[axis] < 0) box = with_range(box, axis, low - reach.low[axis], low);
        if (direction[axis] > 0) box = with_range(box, axis, high, high + reach.high[axis]);
    }
    return box;
}

Box Halo::outgoing(Coord direction, const Reach& reach) const {
    Box box = across(direction, reach);
    for (int axis = 0; axis < 3 && !box.empty(); ++axis) {
        const int low = owned_.low[axis], high = owned_.high[axis];
        if (direction[axis] < 0) box = with_range(box, axis, low, low + reach.high[axis]);
        if (direction[axis] > 0) box = with_range(box, axis, high - reach.low[axis], high);
    }
    return box;
}

}  // namespace halogen::detail
