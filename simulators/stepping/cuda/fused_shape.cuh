#pragma once

// The constants and shared memory of one instance of the fused kernel.

#include <halogen/simulators/stepping/cuda/carried.cuh>
#include <halogen/simulators/stepping/cuda/tiling.hpp>

namespace halogen::detail::cuda {

/// The Which-th of M's tilings, worked out.
template <class M, int Which>
struct FusedShape {
    using Model = M;
    using Cell = typename M::Cell;
    using Medium = MediumOf<M>;
    using T = Traits<M>;

    static constexpr int steps = Tilings<M>::list[Which].steps;
    static constexpr int V = Tilings<M>::list[Which].run;
    static constexpr int Y = Tilings<M>::list[Which].rows;
    static constexpr int warps = Tilings<M>::list[Which].warps;
    static constexpr int ahead = Tilings<M>::list[Which].ahead;
    static constexpr int blocks = Tilings<M>::list[Which].blocks;

    static_assert(V <= max_run && Y <= max_rows && (warps == 1 || T::dims == 3));

    static constexpr int dims = T::dims;
    static constexpr int levels = steps * T::stages;
    static constexpr int reach = levels * T::radius;
    /// The radius along x, across the block, and along the direction of travel.
    static constexpr int RX = T::radius, RY = dims == 3 ? RX : 0, RS = dims > 1 ? RX : 0;
    /// The axis of travel. In 1-D there is one slice.
    static constexpr int travel = dims == 3 ? 2 : 1;

    /// A level keeps `slices` slices. It gets the neighbouring threads' cells of the one that has
    /// age `shared`, counted from the newest. In 3-D those pass through shared memory, with one
    /// barrier a slice, so they are at least one slice old.
    static constexpr int slices = 2 * RS + (T::diagonals && RY > 0 ? 2 : 1);
    static constexpr int lag = slices - 1 - RS;  ///< The age of the slice being updated.
    static constexpr int shared = T::diagonals ? lag - RS : lag;

    static constexpr int margin_x = round_up(reach, V), margin_y = dims == 3 ? reach : 0;
    static constexpr int useful_x = 32 * V - 2 * margin_x;
    static constexpr int useful_y = dims == 3 ? warps * Y - 2 * margin_y : 1;
    /// Slices that go in before the first result comes out.
    static constexpr int warm_up = levels * (RS + lag);
};

/// V cells of T for each lane of a warp, in shared memory. Each number of T has its own array, in
/// pieces of at most 16 bytes a lane, so that no access has a bank conflict.
template <class T, int V>
struct WarpRow {
    template <class Slot>
    static constexpr int piece =
        sizeof(typename Slot::Type) * V <= 16 ? V : 16 / sizeof(typename Slot::Type);

    static constexpr int bytes = [] {
        int sum = 0;
        for_each_slot<T>([&](auto slot) { sum += sizeof(typename decltype(slot)::Type) * 32 * V; });
        return sum;
    }();

    /// Calls `visit(slot, v, run)` for each piece of this lane: `run` holds the cells from v on.
    template <class Visit>
    __device__ __forceinline__ static void for_each_piece(char* row, Visit visit) {
        int offset = 0;
        for_each_slot<T>([&](auto slot) {
            constexpr int count = piece<decltype(slot)>;
            using Piece = Run<typename decltype(slot)::Type, count>;
            HALOGEN_UNROLL
            for (int v = 0; v < V; v += count, offset += 32 * sizeof(Piece))
                visit(slot, v, reinterpret_cast<Piece*>(row + offset)[threadIdx.x]);
        });
    }

    /// `cell(v)` gives a reference to the v-th cell.
    template <class Cell>
    __device__ __forceinline__ static void read(char* row, Cell cell) {
        for_each_piece(row, [&](auto slot, int v, const auto& shared) {
            const auto run = shared;
            HALOGEN_UNROLL
            for (int i = 0; i < piece<decltype(slot)>; ++i) slot.of(cell(v + i)) = run.values[i];
        });
    }

    template <class Cell>
    __device__ __forceinline__ static void write(char* row, Cell cell) {
        for_each_piece(row, [&](auto slot, int v, auto& shared) {
            std::remove_reference_t<decltype(shared)> run;
            HALOGEN_UNROLL
            for (int i = 0; i < piece<decltype(slot)>; ++i) run.values[i] = slot.of(cell(v + i));
            shared = run;
        });
    }
};

/// A block's shared memory: a ring of slices that arrive from device memory, and in 3-D each
/// warp's outermost rows of every level, twice, so that writing never waits for reading.
template <class S>
struct SharedMemory {
    using CellRow = WarpRow<typename S::Cell, S::V>;
    using MediumRow = WarpRow<typename S::Medium, S::V>;

    static constexpr int rim_row = CellRow::bytes + MediumRow::bytes;
    static constexpr int input_row = rim_row + (S::T::remembers ? CellRow::bytes : 0);
    static constexpr int input_slice = S::warps * S::Y * input_row;
    static constexpr int inputs = (S::ahead + 1) * input_slice;
    static constexpr int rim_warp = 2 * S::RY * rim_row;
    static constexpr int rim_level = S::warps * rim_warp;
    static constexpr int rims = S::levels * rim_level;
    static constexpr int bytes = inputs + 2 * rims;
};

}  // namespace halogen::detail::cuda
