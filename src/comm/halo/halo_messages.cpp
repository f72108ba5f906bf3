#include <algorithm>
#include <numeric>

#include <halogen/comm/halo/halo_messages.hpp>

namespace halogen::detail {
namespace {

/// By rank, and then by the direction of travel, as one rank can be the neighbour on several sides.
std::vector<Halo::Neighbour> in_order(std::vector<Halo::Neighbour> neighbours, bool outgoing) {
    std::ranges::sort(neighbours, {}, [&](const Halo::Neighbour& one) {
        const Coord travel = outgoing ? one.direction : Coord{} - one.direction;
        return std::tuple{one.rank, travel.z, travel.y, travel.x};
    });
    return neighbours;
}

MessageList list_messages(const Halo& halo, std::span<const HaloShape> fields, bool outgoing,
                          const RankFilter& is_wanted) {
    // Widest type first, so that each field is aligned with no padding.
    std::vector<int> order(fields.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](int i) { return size_of(fields[i].type); });

    MessageList list;
    for (const auto& [direction, peer] : in_order(halo.neighbours(), outgoing)) {
        if (is_wanted && !is_wanted(peer)) continue;
        Index bytes = 0;
        for (const int i : order) {
            const HaloShape& field = fields[i];
            const Box box = intersect(outgoing ? halo.outgoing(direction, field.reach)
                                               : halo.incoming(direction, field.reach),
                                      field.extent);
            if (box.empty()) continue;
            list.pieces.push_back({i, box, static_cast<int>(list.messages.size()), bytes});
            bytes += box.count() * field.components * size_of(field.type);
        }
        if (bytes == 0) continue;
        list.messages.push_back(
            {peer, list.bytes(), ceil_div(bytes, Message::word) * Message::word});
    }
    return list;
}

}  // namespace

MessageList outgoing_messages(const Halo& halo, std::span<const HaloShape> fields,
                              const RankFilter& is_wanted) {
    return list_messages(halo, fields, true, is_wanted);
}

MessageList incoming_messages(const Halo& halo, std::span<const HaloShape> fields,
                              const RankFilter& is_wanted) {
    return list_messages(halo, fields, false, is_wanted);
}

}  // namespace halogen::detail
