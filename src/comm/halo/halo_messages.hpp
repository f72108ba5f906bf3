#pragma once

#include <functional>
#include <span>
#include <vector>

#include <halogen/comm/halo/halo.hpp>
#include <halogen/comm/transport/message.hpp>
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
    int message;
    Index offset;  ///< In bytes, from the message's start.
};

/// All that a rank sends in an exchange, or all that it receives: a message for each neighbour that
/// has anything. They are the same whatever the back end, so CPU and GPU ranks can mix.
struct MessageList {
    std::vector<Message> messages;
    std::vector<MessagePiece> pieces;

    Index bytes() const { return messages.empty() ? 0 : messages.back().end(); }
};

/// Says which neighbours count. If it is empty, all do.
using RankFilter = std::function<bool(int rank)>;

MessageList outgoing_messages(const Halo& halo, std::span<const HaloShape> fields,
                              const RankFilter& is_wanted = {});
MessageList incoming_messages(const Halo& halo, std::span<const HaloShape> fields,
                              const RankFilter& is_wanted = {});

}  // namespace halogen::detail
