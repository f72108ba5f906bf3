#include <cstdlib>

#include <halogen/comm/halo.hpp>

namespace halogen::detail {

Halo::Halo(const Partition& partition, int rank, bool loopback) : owned_(partition.box_of(rank)) {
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
            neighbours_.emplace_back(direction, *partition.neighbour(rank, direction));
    });
}

bool Halo::has(Beyond kind) const {
    return std::ranges::any_of(beyond_,
                               [&](auto sides) { return sides[0] == kind || sides[1] == kind; });
}

Box Halo::grown(Box box, Beyond kind, int width) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (beyond_[axis][0] == kind) box.low[axis] -= width;
        if (beyond_[axis][1] == kind) box.high[axis] += width;
    }
    return box;
}

std::vector<HaloMessage> Halo::messages(int width, bool diagonals) const {
    std::vector<HaloMessage> messages;
    if (width == 0) return messages;
    const Box across = diagonals ? grown(owned_, Beyond::itself, width) : owned_;
    for (const auto& [direction, peer] : neighbours_) {
        if (!diagonals && std::abs(direction.x) + std::abs(direction.y) + std::abs(direction.z) > 1)
            continue;
        HaloMessage message{peer, direction, across, across};
        for (int axis = 0; axis < 3; ++axis) {
            if (direction[axis] == 0) continue;
            const bool low = direction[axis] < 0;
            const int face = low ? owned_.low[axis] : owned_.high[axis];
            (low ? message.receive : message.send) =
                with_range(low ? message.receive : message.send, axis, face - width, face);
            (low ? message.send : message.receive) =
                with_range(low ? message.send : message.receive, axis, face, face + width);
        }
        messages.push_back(message);
    }
    return messages;
}

}  // namespace halogen::detail
