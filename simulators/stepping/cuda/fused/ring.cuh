#pragma once

// Loads that are several turns on their way. They wait in shared memory, where they take no
// registers. Each thread reads only what it has asked for itself, so they need no barrier.

#include <cuda_pipeline_primitives.h>

#include <halogen/simulators/stepping/cuda/fused/columns.cuh>

namespace halogen::detail::cuda {

template <class S>
class Ring {
    /// A warp's bytes for those of a turn's columns that come before that one.
    static constexpr int place_of(int source, int n, int row) {
        int bytes = 0;
        for (const auto& key : ColumnList<S>::keys) {
            if (key.source >= 0 || (key.source == source && key.n == n && key.row == row)) break;
            bytes += 32 * S::V * S::reads.of[key.n].bytes;
        }
        return bytes;
    }
    static constexpr int warp_bytes = place_of(0, 0, 0), turn_bytes = S::warps * warp_bytes;
    /// What a block may have on the cards with the most shared memory.
    static constexpr int room = (227 << 10) - 2 * S::sheet_bytes;

public:
    /// The turns whose loads are on their way.
    static constexpr int depth =
        std::clamp(room / std::max(turn_bytes, 1) - 1, 1, std::max(S::ring, 1));
    static constexpr int bytes = S::ring == 0 ? 0 : (depth + 1) * turn_bytes;

    // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): it is small.
    __device__ __forceinline__ Ring(char* shared, int warp) : own_(shared + warp * warp_bytes) {}

    /// Starts the loads of the turn that comes `depth` after the next one to be taken, or before
    /// the first is taken, fewer. `address(column)` tells where a column's run lies.
    template <class Address>
    __device__ __forceinline__ void start(int turns, Columns<S>& columns, Address address) const {
        const int place = turns < depth ? turns : next_ == 0 ? depth : next_ - 1;
        for_each_piece(place, columns, [&](auto& column, int v, auto& piece) {
            const void* source = address(column) + v;
#ifdef __CUDA_ARCH__
            if constexpr (sizeof piece >= 4)
                __pipeline_memcpy_async(&piece, source, sizeof piece);
            else
#endif
                piece = *static_cast<const std::remove_reference_t<decltype(piece)>*>(source);
        });
        __pipeline_commit();
    }

    /// Comes before each pass of a loop over so many turns. If they go round the ring a whole
    /// number of times, its places become constants.
    template <int Turns>
    __device__ __forceinline__ void begin_turns() {
        if constexpr (Turns % (depth + 1) == 0) next_ = 0;
    }

    /// Makes the oldest loads the columns' newest slices.
    __device__ __forceinline__ void take(Columns<S>& columns) {
        __pipeline_wait_prior(depth);
        for_each_piece(next_, columns, [&](auto& column, int v, const auto& piece) {
            const auto run = piece;
            HALOGEN_UNROLL
            for (int i = 0; i < int{sizeof run / sizeof run.values[0]}; ++i)
                column.slices[0].set(v + i, run.values[i]);
        });
        next_ = next_ == depth ? 0 : next_ + 1;
    }

    /// The block's shared memory must not be given to another while loads are on their way.
    __device__ __forceinline__ static void drain() { __pipeline_wait_prior(0); }

private:
    /// A run lies in pieces of at most 16 bytes a lane, so that no access has a bank conflict.
    /// `visit(column, v, piece)` gets the piece that holds the numbers from the v-th on.
    template <class Visit>
    __device__ __forceinline__ void for_each_piece(int place, Columns<S>& columns,
                                                   Visit visit) const {
        columns.for_each([&]<class C>(C& column) {
            if constexpr (C::source < 0) {
                using Number = typename S::template TypeAt<C::n>;
                constexpr int count = std::min<int>(S::V, 16 / sizeof(Number));
                constexpr int offset = place_of(C::source, C::n, C::row);
                const int start = place * turn_bytes;
                auto* pieces = reinterpret_cast<Run<Number, count>*>(own_ + start + offset);
                HALOGEN_UNROLL
                for (int v = 0; v < S::V; v += count)
                    visit(column, v, pieces[v / count * 32 + threadIdx.x]);
            }
        });
    }

    char* own_;
    int next_ = 0;  ///< The place of the next turn to be taken.
};

}  // namespace halogen::detail::cuda
