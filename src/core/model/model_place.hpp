#pragma once

// Where a model's cell and its neighbours lie in physical units.

#include <halogen/core/model/place.hpp>
#include <halogen/core/model/traits.hpp>

namespace halogen::detail {

template <int Dims, class... Offsets>
HALOGEN_FN Coord make_offset(Offsets... offsets) {
    if constexpr ((std::is_same_v<Offsets, Coord> && ...) && sizeof...(Offsets) == 1) {
        return Coord{offsets...};
    } else {
        static_assert(sizeof...(Offsets) == Dims,
                      "A neighbour is read with one offset for each dimension of the stencil.");
        static_assert((std::is_integral_v<Offsets> && ...), "Offsets are whole numbers of cells.");
        return Coord{static_cast<int>(offsets)...};
    }
}

/// A Place as a model sees it. Only along the axes that it calls `stretched` does it pay for asking
/// whether the grid's are. Offsets may be up to 64 cells, and go on past a periodic face.
template <class M>
class ModelPlace : public Place {
public:
    HALOGEN_FN explicit ModelPlace(const Place& place) : Place(place) {}

    /// Of the centre of this cell, or of that neighbour.
    template <class... Offsets>
    HALOGEN_FN Point coordinates(Offsets... offsets) const {
        const Coord at = position_ + offset_or_own(offsets...);
        return {centre<0>(at.x), centre<1>(at.y), centre<2>(at.z)};
    }

    /// The widths of this cell, or of that neighbour.
    template <class... Offsets>
    HALOGEN_FN Point spacing(Offsets... offsets) const {
        const Coord at = position_ + offset_or_own(offsets...);
        return {width<0>(at.x), width<1>(at.y), width<2>(at.z)};
    }

protected:
    template <class... Offsets>
    HALOGEN_FN static Coord offset_or_own(Offsets... offsets) {
        if constexpr (sizeof...(Offsets) == 0)
            return {};
        else
            return make_offset<Traits<M>::dims>(offsets...);
    }

private:
    template <int Axis>
    HALOGEN_FN double centre([[maybe_unused]] int i) const {
        const Geometry& grid = spacetime_.geometry;
        if constexpr (Axis >= Traits<M>::dims)
            return 0;
        else if constexpr (has_field(Traits<M>::stretched, Axis))
            return grid.centre(Axis, i);
        else
            return grid.origin[Axis] + (i + 0.5) * grid.spacing[Axis];
    }

    template <int Axis>
    HALOGEN_FN double width([[maybe_unused]] int i) const {
        if constexpr (has_field(Traits<M>::stretched, Axis))
            return spacetime_.geometry.width(Axis, i);
        else
            return spacetime_.geometry.spacing[Axis];
    }
};

}  // namespace halogen::detail
