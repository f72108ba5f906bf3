#pragma once

// Sources and gauges inside kernels. Few cells have any, so this code is short rather than fast.

#include <halogen/simulators/model/arguments.hpp>

namespace halogen::detail::cuda {

template <int Count>
HALOGEN_FN unsigned bits_of(const bool (&flags)[Count]) {
    unsigned bits = 0;
    HALOGEN_UNROLL
    for (int i = 0; i < Count; ++i) bits |= flags[i] ? 1U << i : 0;
    return bits;
}

/// A launch's Marks. Members count from its first.
template <class M>
class Marked {
    using Cell = typename M::Cell;

    template <int Stage>
    static constexpr FieldMask fields =
        Traits<M>::masks(Stage).written & ~Traits<M>::scratch & ~Traits<M>::layered;
    static constexpr int sizes = [] {
        int all = 0;
        for_each_slot<Cell>([&](auto slot) { all |= sizeof(typename decltype(slot)::Type); });
        return all;
    }();

public:
    explicit Marked(const Launch& launch) : tapped_(intersect(launch.box, launch.pass.tapped)) {
        if (launch.pass.marks != nullptr) marks_ = *launch.pass.marks;
    }

    __device__ __forceinline__ bool has_any() const { return marks_.clusters > 0; }

    __device__ __forceinline__ bool may_have(int member, Coord cell) const {
        return marks_.bounds.contains(cell + lift(member));
    }

    /// The range along an axis that holds all marks of a box; empty if it has none.
    __device__ __forceinline__ int2 range_in(int member, const Box& box, int axis) const {
        int2 range{endless, -endless};
#pragma unroll 1
        for (int i = 0; i < marks_.clusters; ++i)
            if (const Box part = intersect(box, cluster(member, i)); !part.empty())
                range = {min(range.x, part.low[axis]), max(range.y, part.high[axis])};
        return range;
    }

    /// For Y aligned runs of cells in registers, in rows that follow each other, which a stage has
    /// just computed. Overlapping tiles all add, but only the one that yields a row taps it:
    /// `yields` has a bit for each. `cell(j, v)` gives a reference.
    template <int Stage, int Y, int V, class At>
    __device__ __forceinline__ void apply(int member, Coord first, Index step, unsigned yields,
                                          At cell) const {
        if constexpr (fields<Stage> != 0) {
            Cell copy[Y * V];  // In memory, which can be indexed.
            HALOGEN_UNROLL
            for (int i = 0; i < Y * V; ++i) copy_fields(fields<Stage>, copy[i], cell(i / V, i % V));
            // Hides these values from the optimiser. It would otherwise compute the addresses of
            // the marks before the kernel's main loop, and hold them in registers that it needs.
            asm volatile("" : "+r"(first.x), "+r"(first.y), "+r"(first.z), "+l"(step));
#pragma unroll 1
            for (int j = 0; j < Y; ++j, ++first.y) {
                if (!may_have(member, first)) continue;
                marks_.apply<sizes>(
                    first + lift(member), V, step, Stage,
                    [&](const Mark& mark, int v) {
                        return reinterpret_cast<std::byte*>(&copy[j * V + v]) + mark.offset;
                    },
                    [&](int v) {
                        return (yields >> j & 1) != 0 && tapped_.contains(first + Coord{v});
                    });
            }
            HALOGEN_UNROLL
            for (int i = 0; i < Y * V; ++i) copy_fields(fields<Stage>, cell(i / V, i % V), copy[i]);
        }
    }

    /// For a box of cells that this block has stored. All of its threads must call it. Eight share
    /// each segment, so that a warp waits for memory once.
    __device__ __forceinline__ void apply_stored(const Box& box, Index step, int stage,
                                                 const Arrays<Cell>& out,
                                                 const Strides& layout) const {
        const Box part = marked_part(box);
        if (part.empty()) return;
        __syncthreads();
        const int left = marks_.segment_start(part.low.x);
        const unsigned across = round_up(part.high.x - left, Marks::segment), rows = part.size().y;
#pragma unroll 1
        for (unsigned i = threadIdx.x + threadIdx.y * blockDim.x; i < across * rows * part.size().z;
             i += blockDim.x * blockDim.y) {
            const unsigned lane = i % Marks::segment, line = i / across;
            const Coord segment{left + static_cast<int>(i - line * across - lane),
                                part.low.y + static_cast<int>(line % rows),
                                part.low.z + static_cast<int>(line / rows)};
            const Marks::Span span = marks_.of(segment + lift(member_in_launch()));
            if (span.begin + lane >= span.end) continue;
            // Sources must add in the order of the list, and before any tap reads the cell. So one
            // thread takes all the marks of a segment that has a source.
            const bool alone = marks_.marks[span.begin].size > Mark::adds;
            if (alone && lane > 0) continue;
#pragma unroll 1
            for (unsigned at = span.begin + lane; at < span.end; at += alone ? 1 : Marks::segment) {
                const Mark mark = marks_.marks[at];
                const Coord cell = segment + Coord{mark.x};
                if (mark.stage == stage && part.contains(cell))
                    mark.apply<sizes>(mark.number_in(out.field[mark.field], layout.plane,
                                                     member_index(layout, cell)),
                                      marks_.row_of(step), tapped_.contains(cell));
            }
        }
    }

private:
    /// From a member's cell to its place in the table.
    __device__ __forceinline__ Coord lift(int member) const {
        return {0, 0, member * marks_.member_z};
    }

    __device__ __forceinline__ Box cluster(int member, int i) const {
        return shift(marks_.cluster[i], Coord{} - lift(member));
    }

    /// A part of `box` that holds all its marks.
    __device__ __forceinline__ Box marked_part(const Box& box) const {
        Box part;
#pragma unroll 1
        for (int i = 0; i < marks_.clusters; ++i)
            part = bounding(part, intersect(box, cluster(member_in_launch(), i)));
        return part;
    }

    Marks marks_;
    Box tapped_;
};

}  // namespace halogen::detail::cuda
