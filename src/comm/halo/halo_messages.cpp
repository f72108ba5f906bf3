#include <algorithm>
#include <numeric>

#include <halogen/comm/halo/halo_messages.hpp>

namespace halogen::detail {
namespace {

/// By the direction of travel, as one rank can be the neighbour on both sides.
int tag_of(Coord travel) { return static_cast<int>(index_in({{-1, -1, -1}, {2, 2, 2}}, travel)); }

Messages list_messages(const Halo& halo, std::span<const HaloShape> fields, bool outgoing) {
    // Widest type first, so that each field is aligned with no padding.
    std::vector<int> order(fields.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](int i) { return size_of(fields[i].type); });

    Messages messages;
    for (const auto& [direction, peer] : halo.neighbours()) {
        Index bytes = 0;
        for (const int i : order) {
            const HaloShape& field = fields[i];
            const Box box = intersect(outgoing ? halo.outgoing(direction, field.reach)
                                               : halo.incoming(direction, field.reach),
                                      field.extent);
            if (box.empty()) continue;
            messages.pieces.push_back({i, box, static_cast<int>(messages.parcels.size()), bytes});
            bytes += box.count() * field.components * size_of(field.type);
        }
        if (bytes == 0) continue;
        messages.parcels.push_back({peer, tag_of(outgoing ? direction : Coord{} - direction),
                                    messages.bytes(),
                                    ceil_div(bytes, Parcel::word) * Parcel::word});
    }
    return messages;
}

}  // namespace

Messages outgoing_messages(const Halo& halo, std::span<const HaloShape> fields) {
    return list_messages(halo, fields, true);
}

Messages incoming_messages(const Halo& halo, std::span<const HaloShape> fields) {
    return list_messages(halo, fields, false);
}

}  // namespace halogen::detail
