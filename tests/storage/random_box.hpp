#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "helpers.hpp"

using Extents = std::array<Index, 4>;

/// Where a box's elements lie among `size` elements.
struct Placement {
    Extents stride{};
    Index first = 0, size = 1;

    Index at(const Extents& i) const {
        return first + i[0] * stride[0] + i[1] * stride[1] + i[2] * stride[2] + i[3] * stride[3];
    }
};

/// Mostly short axes and some of length 1; now and then a long row or an empty box.
inline Extents random_extents(Dice& dice) {
    Extents extent{};
    for (Index& n : extent) n = dice.below(3) == 0 ? 1 : 1 + dice.below(5);
    if (dice.below(3) == 0) extent[0] = 16 * (1 + dice.below(10)) + dice.below(2);
    if (dice.below(20) == 0) extent[dice.below(4)] = 0;
    return extent;
}

/// Dense or padded; now and then permuted, reversed, spread out or, in a source, repeating.
inline Placement random_placement(Dice& dice, const Extents& extent, bool is_source) {
    std::array order{0, 1, 2, 3};
    if (dice.below(4) == 0)
        for (int i = 3; i > 0; --i) std::swap(order[i], order[dice.below(i + 1)]);
    const bool padded = dice.below(3) != 0;

    Placement place{.first = padded ? dice.below(3) : 0, .size = dice.below(8) == 0 ? 2 : 1};
    for (const int axis : order) {
        const Index length = std::max<Index>(extent[axis], 1);
        if (is_source && dice.below(24) == 0) continue;
        const bool reversed = dice.below(16) == 0;
        place.stride[axis] = reversed ? -place.size : place.size;
        if (reversed) place.first += (length - 1) * place.size;
        place.size *= length + (padded ? dice.below(3) : 0);
    }
    place.size += 4;
    return place;
}

/// The definition of a copy: one element at a time.
inline void copy_slowly(unsigned char* to, const Placement& to_place, const unsigned char* from,
                        const Placement& from_place, const Extents& extent, Index element_size) {
    for (Extents i{}; i[3] < extent[3]; ++i[3])
        for (i[2] = 0; i[2] < extent[2]; ++i[2])
            for (i[1] = 0; i[1] < extent[1]; ++i[1])
                for (i[0] = 0; i[0] < extent[0]; ++i[0])
                    std::memcpy(to + to_place.at(i) * element_size,
                                from + from_place.at(i) * element_size, element_size);
}
