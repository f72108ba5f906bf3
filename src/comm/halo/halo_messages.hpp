#pragma once

#include <functional>
#include <span>
#include <vector>

#include <halogen/comm/halo/halo.hpp>
#include <halogen/comm/transport/parcel.hpp>
#include <halogen/core/model/schema.hpp>

namespace halogen::detail {

/// What an exchange does for one field. It is the same on all ranks.
struct HaloShape {
    ScalarType type = ScalarType::f64;
    int components = 1;
    Reach reach{};
    Box extent = endless_box;  ///< No cell outside it travels.

    friend bool operator==(const HaloShape&, const HaloShape&) = default;
};

/// The cells of one field in a message, one component after another.
struct MessagePiece {
    int field;
    Box box;
    int parcel;
    Index offset;  ///< In bytes, from the parcel's start.
};

/// All that a rank sends in an exchange, or all that it receives: a parcel for each neighbour that
/// has anything. They are the same whatever the back end, so CPU and GPU ranks can mix.
struct Messages {
    std::vector<Parcel> parcels;
    std::vector<MessagePiece> pieces;

    Index bytes() const { return parcels.empty() ? 0 : parcels.back().end(); }
};

/// Says which neighbours count. If it is empty, all do.
using RankFilter = std::function<bool(int rank)>;

Messages outgoing_messages(const Halo& halo, std::span<const HaloShape> fields,
                           const RankFilter& is_wanted = {});
Messages incoming_messages(const Halo& halo, std::span<const HaloShape> fields,
                           const RankFilter& is_wanted = {});

}  // namespace halogen::detail
