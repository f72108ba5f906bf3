#pragma once

// The shapes and arguments of the kernel in planes.cuh, and how it reaches its rings.

#include <cuda_pipeline_primitives.h>

#include <halogen/simulators/model/plane_layout.hpp>
#include <halogen/simulators/stepping/cuda/stage/cell_access.cuh>

namespace halogen::detail::cuda {

/// The shared memory that a block can have on the largest GPUs, and on all that it is compiled for.
inline constexpr int most_shared_bytes = 225 << 10;
inline constexpr int least_shared_bytes = (std::min({__CUDA_ARCH_LIST__}) < 800 ? 62 : 98) << 10;

/// A thread computes `Rows` cells of a column at once, which share their reads. `Threads` is the
/// most that a block may have, and so limits the registers.
template <class Model, int Stage, bool Copies, int Rows, int Threads>
struct PlaneShape {
    using M = Model;
    using Op = Update<M, Stage>;
    using Plan = StagePlan<M, Stage>;
    static constexpr int stage = Stage, threads = Threads;
    static constexpr bool is_3d = Traits<M>::dims == 3;
    static constexpr int K = is_3d ? Rows : 1;
    /// Where a term's rows are not a multiple of K, the last thread computes one that nobody reads.
    static constexpr int spare_rows = Op::stores_terms ? K - 1 : 0;
    /// In 2-D a tile is one row, which leaves some threads for the terms beside it.
    static constexpr int width =
        is_3d ? 32 : std::max(round_down(Threads - 2 * Traits<M>::radius, group_cells), 32);
    static constexpr auto plan = stage_plan<M, Stage>;
    static constexpr PlaneLayout<
        M, Stage, PlaneMemory{width, 16, Copies, 1, least_shared_bytes, most_shared_bytes}>
        layout{};
};

template <class S>
struct PlaneArguments : StageArguments<typename S::M> {
    int height = 1, chunk = 1;  ///< The rows and slices of a tile.
    unsigned tiles_x = 1, tiles_y = 1;
    int slots[std::max(S::layout.table_size, 1)]{};  ///< In bytes: see PlaneRing::table.

    using StageArguments<typename S::M>::StageArguments;
};

/// The rings as they stand in some turn. Places are (x, row, slice), from the tile's corner in the
/// slice that the turn updates.
template <class S>
class Rings {
public:
    __device__ __forceinline__ Rings(const PlaneArguments<S>& args, char* shared)
        : args_(args), shared_(shared), address_(__cvta_generic_to_shared(shared)) {
        asm("" : "+r"(address_));  // Or nvcc would ask for it again before each copy.
    }

    __device__ __forceinline__ void turn() {
        for_each_index<0, S::layout.count>([&](auto ring) {
            constexpr int slots = S::layout.rings[ring].slots;
            oldest_[ring] = oldest_[ring] + 1 == slots ? 0 : oldest_[ring] + 1;
        });
    }

    template <int N>
    HALOGEN_FN auto number(Coord at) const {
        using Type = typename NumberAt<typename S::M, N>::Type;
        return *reinterpret_cast<const Type*>(shared_ + place_of<N>(at));
    }

    template <int N, int Count, class Type>
    __device__ __forceinline__ void start_copy(Coord at, const Type* from) const {
        constexpr int bytes = Count * sizeof(Type);
#if __CUDA_ARCH__ >= 800
        if constexpr (bytes == 16)
            asm volatile(
                "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address_ + place_of<N>(at)),
                "l"(from)
                : "memory");
        else
#endif
            __pipeline_memcpy_async(shared_ + place_of<N>(at), from, bytes);
    }

    /// Calls `visit(slot, number)` for each number of a term.
    template <int Term, class Visit>
    HALOGEN_FN void for_each_of(Coord at, Visit visit) const {
        using Struct = TermAt<typename S::M, Term>;
        constexpr int source = S::Plan::source_of(Term);
        for_each_index<0, slot_count<Struct>>([&](auto i) {
            using Slot = boost::mp11::mp_at_c<SlotsOf<Struct>, i>;
            constexpr int start = S::layout.template start_of<Struct>(i);
            using Type = typename Slot::Type;
            visit(Slot{},
                  *reinterpret_cast<Type*>(shared_ + place_of<source>(start, sizeof(Type), at)));
        });
    }

private:
    template <int N>
    HALOGEN_FN int place_of(Coord at) const {
        constexpr int start = S::layout.start[N], size = S::plan.bytes[N];
        return place_of<N>(start, size, at);
    }

    template <int Source>
    HALOGEN_FN int place_of(int start, int size, Coord at) const {
        constexpr int which = S::layout.ring_of[Source];
        constexpr PlaneRing ring = S::layout.rings[which];
        const int slot =
            args_.slots[oldest_[which] + (ring.table + ring.slots - 1 - ring.newest + at.z)];
        return slot + (at.y - ring.rows.low) * ring.pitch + start + (at.x - ring.x.low) * size;
    }

    const PlaneArguments<S>& args_;
    char* shared_;
    unsigned address_;  ///< The same in the space of shared memory.
    int oldest_[std::max(S::layout.count, 1)]{};
};

/// What an update reads in its own cell alone. It is loaded before the terms are computed.
template <class M>
struct OwnCell {
    typename M::Cell cell, previous;
    StoredMedium<M> medium;
};

template <class S, bool HasOwn>
struct PlaneReader : ByNumbers<typename S::M, PlaneReader<S, HasOwn>> {
    using M = typename S::M;
    static constexpr bool stores_terms = true;

    MemoryReader<M> memory;
    const Rings<S>& rings;
    Coord at;  ///< As in Rings.
    const OwnCell<M>* own;

    template <int N>
    HALOGEN_FN typename NumberAt<M, N>::Type number(Coord offset) const {
        if constexpr (S::layout.ring_of[N] != S::layout.none) {
            return rings.template number<N>(at + by_slices<M>(offset));
        } else {
            if constexpr (HasOwn && N < slot_count<typename M::Cell>) {
                if (offset == Coord{}) return NumberAt<M, N>::of(own->cell);
            } else if constexpr (HasOwn) {
                if (offset == Coord{}) return NumberAt<M, N>::of(own->medium);
            }
            return memory.template number<N>(offset);
        }
    }

    /// A term that the stage does not list goes unused.
    template <class T>
    HALOGEN_FN T term([[maybe_unused]] Coord offset) const {
        constexpr int which = term_number<M, T>;
        T values{};
        if constexpr (S::layout.ring_of[S::Plan::source_of(which)] != S::layout.none)
            rings.template for_each_of<which>(
                at + by_slices<M>(offset),
                [&](auto slot, auto number) { slot.of(values) = number; });
        return values;
    }

    HALOGEN_FN typename M::Cell previous() const {
        if constexpr (HasOwn) return own->previous;
        return memory.previous();
    }
};

}  // namespace halogen::detail::cuda
