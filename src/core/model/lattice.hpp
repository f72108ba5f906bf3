#pragma once

// The velocity sets of lattice Boltzmann models.

#include <halogen/core/model/reads.hpp>

namespace halogen {
namespace detail {

template <int Dims, int Size>
struct Lattice {
    static constexpr int dims = Dims;
    static constexpr int size = Size;  ///< How many directions there are.
    /// The one that stays in its cell.
    static constexpr int rest = Size == 19 ? 18 : Size / 2;
    static constexpr Stencil stencil = box<Dims>(1);

    /// Those before `size / 2` are one of each pair of opposites. Checkpoints depend on the order.
    HALOGEN_FN static constexpr Coord direction(int i) {
        if constexpr (Size == 19) {
            constexpr Coord half[] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1}, {1, 1, 0}, {1, -1, 0},
                                      {1, 0, 1}, {1, 0, -1}, {0, 1, 1}, {0, 1, -1}};
            return i == rest ? Coord{} : i < 9 ? half[i] : Coord{} - half[i - 9];
        } else {
            return {i % 3 - 1, i / 3 % 3 - 1, Dims == 3 ? i / 9 - 1 : 0};
        }
    }

    HALOGEN_FN static constexpr int opposite(int i) {
        return Size != 19 ? Size - 1 - i : i == rest ? i : i < 9 ? i + 9 : i - 9;
    }

    /// For a speed of sound whose square is 1/3.
    template <class T = double>
    HALOGEN_FN static constexpr T weight(int i) {
        const Coord c = direction(i);
        const int axes = c.x * c.x + c.y * c.y + c.z * c.z;
        if constexpr (Size == 19)
            return T(axes == 0 ? 12 : axes == 1 ? 2 : 1) / 36;
        else
            return T(1 << 2 * (Dims - axes)) / (Dims == 2 ? 36 : 216);
    }

    /// An entry of a model's `reads`: each component of the field comes from the cell behind it.
    template <class T, class Struct>
    static constexpr auto reads(T Struct::* member) {
        static_assert(MemberShape<T Struct::*>::components == Size,
                      "The field needs one component for each direction of the lattice.");
        Read<T Struct::*, Size> entry{member};
        for (int i = 0; i < Size; ++i) entry.items[i] = {i, Coord{} - direction(i)};
        return entry;
    }
};

}  // namespace detail

namespace lattice {

using D2Q9 = detail::Lattice<2, 9>;
using D3Q19 = detail::Lattice<3, 19>;
using D3Q27 = detail::Lattice<3, 27>;

}  // namespace lattice
}  // namespace halogen
