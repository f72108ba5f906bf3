#pragma once

#include <span>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// Packed cells for a neighbour, or from one. In a list, the messages of one peer follow each
/// other, in the same order at both ends.
struct Message {
    /// Messages are whole words, which keeps every field in them aligned.
    static constexpr Index word = 8;

    int peer;
    Index offset;  ///< The sum of the bytes of the list's earlier messages.
    Index bytes;

    Index end() const { return offset + bytes; }
};

/// Joins all the messages of each peer into one.
inline std::vector<Message> joined_by_peer(std::span<const Message> messages) {
    std::vector<Message> joined;
    for (const Message& message : messages) {
        if (!joined.empty() && joined.back().peer == message.peer)
            joined.back().bytes += message.bytes;
        else
            joined.push_back(message);
    }
    return joined;
}

}  // namespace halogen::detail
