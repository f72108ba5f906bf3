#pragma once

// How a kernel learns which of its cells a source adds to, and which a gauge taps.

#include <cstddef>
#include <cstdint>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/core/numerics/half.hpp>

namespace halogen::detail {

/// Something to do with one number of a cell, once a stage has computed it.
struct Mark {
    std::uint32_t place;  ///< Of what is added or tapped, in bytes from the start of a step's row.
    std::uint16_t component;
    std::uint16_t offset;  ///< Of the number in its Cell, if that is small enough to be fused.
    std::uint8_t field, stage;
    std::uint8_t x;     ///< In its segment.
    std::uint8_t size;  ///< Of the number, in bytes, plus `adds` if the mark is a source's.

    static constexpr int adds = 16;

    /// The number in a field's array, whose components are `plane` apart.
    HALOGEN_FN std::byte* number_in(void* array, Index plane, Index cell) const {
        return static_cast<std::byte*>(array) + (component * plane + cell) * (size % adds);
    }

    /// `Sizes` is the sum of the sizes in bytes that the number may have: 15 allows all four.
    template <int Sizes>
    HALOGEN_FN void apply(std::byte* number, std::byte* row, bool taps) const {
        std::byte* value = row + place;
        if constexpr ((Sizes & 2) != 0)
            if (size == adds + 2) add<Half, float>(number, value);
        if constexpr ((Sizes & 4) != 0)
            if (size == adds + 4) add<float, float>(number, value);
        if constexpr ((Sizes & 8) != 0)
            if (size == adds + 8) add<double, double>(number, value);
        if (!taps) return;
        if constexpr ((Sizes & 1) != 0)
            if (size == 1) copy<1>(value, number);
        if constexpr ((Sizes & 2) != 0)
            if (size == 2) copy<2>(value, number);
        if constexpr ((Sizes & 4) != 0)
            if (size == 4) copy<4>(value, number);
        if constexpr ((Sizes & 8) != 0)
            if (size == 8) copy<8>(value, number);
    }

private:
    template <int Size>
    HALOGEN_FN static void copy(void* to, const void* from) {
        __builtin_memcpy(__builtin_assume_aligned(to, Size), __builtin_assume_aligned(from, Size),
                         Size);
    }

    template <class Stored, class Added>
    HALOGEN_FN static void add(std::byte* number, const std::byte* value) {
        Stored sum;
        Added more;
        copy<sizeof sum>(&sum, number);
        copy<sizeof more>(&more, value);
        sum += more;
        copy<sizeof sum>(number, &sum);
    }
};

/// All of a rank's marks, in the memory where its cells are. They are sorted by *segment*, a run of
/// cells that is aligned as in a Grid. In each, those that add come before those that tap.
struct Marks {
    static constexpr int segment = 8, most_clusters = 8;

    Box bounds{};  ///< Empty if there are none. In x, it begins with a segment.
    /// For each row of `bounds`, where its segments begin in `starts`.
    const std::uint32_t* rows = nullptr;
    /// For each segment and one past a row's last, where its marks begin in `marks`.
    const std::uint32_t* starts = nullptr;
    const Mark* marks = nullptr;
    /// On the host only. Marks that tap consecutive cells into consecutive places form a run, which
    /// is copied at once. For each mark, this is the length of the rest of its run; 0 if it adds.
    const std::uint16_t* runs = nullptr;
    /// A row of values for each step, from `first_step` on.
    std::byte* values = nullptr;
    Index first_step = 0, row_bytes = 0;
    /// Boxes that between them hold all marks, for a tile to tell whether it has any.
    int clusters = 0;
    Box cluster[most_clusters]{};
    int member_z = 0;          ///< From the cells of one member to those of the next.
    bool has_sources = false;  ///< Whether any adds something in this round.

    struct Span {
        std::uint32_t begin, end;
    };

    HALOGEN_FN int segment_start(int x) const { return x - ((x - bounds.low.x) & (segment - 1)); }

    /// Those of the segment that holds a cell of `bounds`.
    HALOGEN_FN Span of(Coord cell) const {
        const Coord at = cell - bounds.low;
        const std::uint32_t* start = starts +
                                     rows[at.y + Index{at.z} * (bounds.high.y - bounds.low.y)] +
                                     static_cast<unsigned>(at.x) / segment;
        return {start[0], start[1]};
    }

    HALOGEN_FN std::byte* row_of(Index step) const {
        return values + (step - first_step) * row_bytes;
    }

    /// Applies a stage's marks to `count` cells of one segment, from `first` on.
    /// `number(mark, i)` says where a number of the i-th is, and `taps(i)` whether to tap it.
    template <int Sizes = 15, class Number, class Taps>
    HALOGEN_FN void apply(Coord first, int count, Index step, int stage, Number number,
                          Taps taps) const {
        std::byte* row = row_of(step);
        const Span span = of(first);
        const int skipped = first.x - segment_start(first.x);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        for (std::uint32_t at = span.begin; at < span.end; ++at) {
            const Mark mark = marks[at];
            const int i = mark.x - skipped;
            if (mark.stage == stage && i >= 0 && i < count)
                mark.apply<Sizes>(number(mark, i), row, taps(i));
        }
    }
};

}  // namespace halogen::detail
