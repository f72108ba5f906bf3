#pragma once

#include <limits>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// One packed message to or from a neighbour.
struct Parcel {
    /// Parcels are whole words, which keeps every field in them aligned and allows 16 GiB.
    static constexpr Index word = 8;
    static constexpr Index most_bytes = word * std::numeric_limits<int>::max();

    int peer;
    int tag;
    Index offset;  ///< If all of an exchange's lay one after another.
    Index bytes;

    Index end() const { return offset + bytes; }
};

}  // namespace halogen::detail
