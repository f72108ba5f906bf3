#pragma once

// The cells that one thread of the fused kernel keeps in registers, for one time level.

#include <halogen/simulators/stepping/cuda/fused_shape.cuh>

namespace halogen::detail::cuda {

/// `value` as a type that a shuffle takes.
template <class T>
HALOGEN_FN auto promoted(T value) {
    if constexpr (std::is_enum_v<T>)
        return +static_cast<std::underlying_type_t<T>>(value);
    else
        return +value;
}

template <class T>
__device__ __forceinline__ T from_lane(T value, [[maybe_unused]] int lanes_up) {
#ifdef __CUDA_ARCH__
    for_each_slot<T>([&](auto slot) {
        auto& number = slot.of(value);
        using Type = typename decltype(slot)::Type;
        number =
            static_cast<Type>(lanes_up < 0 ? __shfl_up_sync(~0U, promoted(number), -lanes_up)
                                           : __shfl_down_sync(~0U, promoted(number), lanes_up));
    });
#endif
    return value;
}

/// A few slices of the thread's own cells, with the neighbouring threads' around them. The slices
/// rotate with `phase`, so that nothing moves between registers; `age` counts from the newest.
template <class S>
struct Window {
    using M = typename S::Model;
    static constexpr int V = S::V, Y = S::Y, RX = S::RX, RY = S::RY;
    /// Rows beyond the thread's own that have neighbours in x.
    static constexpr int corners = S::T::diagonals ? RY : 0;

    Carried<M> own_cells[S::slices][Y][V];
    /// A star reads them in one slice only.
    Visible<M> around[S::T::diagonals ? S::slices : 1][Y + 2 * RY][V + 2 * RX];

    HALOGEN_FN static int place(int phase, int age) {
        return (phase + S::slices - age) % S::slices;
    }

    HALOGEN_FN Carried<M>& own(int phase, int age, int y, int x) {
        return own_cells[place(phase, age)][y][x];
    }

    HALOGEN_FN Visible<M>& at(int phase, int age, int y, int x) {
        if (y >= 0 && y < Y && x >= 0 && x < V) return own(phase, age, y, x);
        return around[S::T::diagonals ? place(phase, age) : 0][y + RY][x + RX];
    }

    /// Gets the neighbours in x. It comes before `update`, which may read them in a branch that
    /// only some lanes take.
    __device__ __forceinline__ void shuffle(int phase) {
        HALOGEN_UNROLL
        for (int y = -corners; y < Y + corners; ++y) {
            HALOGEN_UNROLL
            for (int i = 0; i < 2 * RX; ++i) {
                const int x = i < RX ? i - RX : V + i - RX;
                const Visible<M>& source = at(phase, S::shared, y, x & (V - 1));
                Visible<M>& copy = at(phase, S::shared, y, x);
                copy.cell = from_lane(source.cell, (x & -V) / V);
                if constexpr (has_medium<M>) copy.medium = from_lane(source.medium, (x & -V) / V);
            }
        }
    }

    /// For radius 1: gives each ghost on a mirroring face the value of the cell beside it, in x,
    /// then y, then z. `first` is the thread's first cell in the slice that is being updated.
    __device__ __forceinline__ void mirror(int phase, Coord first, const Box& faces) {
        const auto cell = [&](int age, int y, int x) -> auto& { return at(phase, age, y, x).cell; };
        constexpr int age = S::shared, side = S::T::diagonals ? 1 : 0, columns = V + 2 * side;
        HALOGEN_UNROLL
        for (int y = -corners; y < Y + corners; ++y) {
            HALOGEN_UNROLL
            for (int x = 0; x < V; ++x) {
                copy_if(first.x + x - 1 == faces.low.x, cell(age, y, x - 1), cell(age, y, x));
                copy_if(first.x + x + 1 == faces.high.x, cell(age, y, x + 1), cell(age, y, x));
            }
        }
        // Few warps and slices touch the other faces, and all lanes of a warp agree on it.
        if (RY > 0 && (first.y - 1 <= faces.low.y ||
                       (first.y < faces.high.y && first.y + Y >= faces.high.y))) {
            HALOGEN_UNROLL
            for (int i = 0; i != Y * RY * columns; ++i) {
                const int y = i / columns, x = i % columns - side;
                copy_if(first.y + y - 1 == faces.low.y, cell(age, y - 1, x), cell(age, y, x));
                copy_if(first.y + y + 1 == faces.high.y, cell(age, y + 1, x), cell(age, y, x));
            }
        }
        const bool at_low = first[S::travel] - 1 == faces.low[S::travel];
        const bool at_high = first[S::travel] + 1 == faces.high[S::travel];
        if (S::RS > 0 && (at_low || at_high)) {
            HALOGEN_UNROLL
            for (int i = 0; i < (Y + 2 * corners) * columns; ++i) {
                const int y = i / columns - corners, x = i % columns - side;
                copy_if(at_low, cell(S::lag + S::RS, y, x), cell(S::lag, y, x));
                copy_if(at_high, cell(S::lag - S::RS, y, x), cell(S::lag, y, x));
            }
        }
    }
};

template <class S>
struct WindowReader {
    static constexpr bool has_layers = false;

    Window<S>& window;
    int phase, y, x;

    HALOGEN_FN const auto& at(Coord offset) const {
        return window.at(phase, S::lag - offset[S::travel], y + (S::dims == 3 ? offset.y : 0),
                         x + offset.x);
    }
    HALOGEN_FN typename S::Cell cell(Coord offset) const { return at(offset).cell; }
    HALOGEN_FN typename S::Medium medium(Coord offset) const { return at(offset).medium; }
    HALOGEN_FN typename S::Cell previous() const {
        return window.own(phase, S::lag, y, x).earlier();
    }
};

}  // namespace halogen::detail::cuda
