#pragma once

#include <span>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// Packed cells for a neighbour, or from one. In a list, those of one rank lie together, in the
/// same order at both ends.
struct Parcel {
    /// Parcels are whole words, which keeps every field in them aligned.
    static constexpr Index word = 8;

    int peer;
    Index offset;  ///< If all of a list lay one after another.
    Index bytes;

    Index end() const { return offset + bytes; }
};

/// One parcel for each rank, made of all of its own.
inline std::vector<Parcel> bundled(std::span<const Parcel> parcels) {
    std::vector<Parcel> bundles;
    for (const Parcel& parcel : parcels) {
        if (!bundles.empty() && bundles.back().peer == parcel.peer)
            bundles.back().bytes += parcel.bytes;
        else
            bundles.push_back(parcel);
    }
    return bundles;
}

}  // namespace halogen::detail
