#pragma once

// What a stage reads of the arrays in the end: its `reads`, with each term replaced by what that
// term reads, wherever the stage needs it.

#include <bit>

#include <halogen/core/model/reads.hpp>

namespace halogen::detail {

/// The term that has a field of ReadableFields, or -1.
template <class M>
constexpr int term_with(int field) {
    int term = -1, first = field_count<typename M::Cell> + field_count<MediumOf<M>>;
    for_each_index<0, term_count<M>>([&](auto each) {
        if (field >= first) term = each;
        first += field_count<TermAt<M, each>>;
    });
    return term;
}

/// Where a stage needs each term, as offsets from the cell that it updates.
template <class M>
struct TermPlaces {
    static constexpr Box bounds = grow(cell_box({}), on_axes(Traits<M>::dims, Traits<M>::radius));

    /// For `update` and then each term: how many places it has, and their indices in `bounds`.
    int counts[term_count<M> + 1]{1};
    int indices[term_count<M> + 1][bounds.count()]{{static_cast<int>(index_in(bounds, {}))}};
    bool are_in_bounds = true;

    /// A term is read by later ones only, so its places are known once theirs are.
    constexpr explicit TermPlaces(int stage) {
        add_reads_of(by_update, stage);
        for (int term = term_count<M> - 1; term > 0; --term) add_reads_of(term, stage);
    }

    constexpr int count(int reader) const { return counts[reader + 1]; }
    constexpr Coord at(int reader, int i) const {
        return position_in(bounds, indices[reader + 1][i]);
    }

private:
    constexpr void add_reads_of(int reader, int stage) {
        if (count(reader) == 0) return;
        for_each_listed<M>([&](const DeclaredRead& one) {
            if (one.reader != reader || !one.covers(stage, one.field, one.component)) return;
            const int term = term_with<M>(one.field);
            for (int i = 0; term >= 0 && i < count(reader); ++i)
                add(term, at(reader, i) + one.offset);
        });
    }

    constexpr void add(int term, Coord place) {
        are_in_bounds = are_in_bounds && bounds.contains(place);
        if (!are_in_bounds) return;
        const auto index = static_cast<int>(index_in(bounds, place));
        for (int i = 0; i < count(term); ++i)
            if (indices[term + 1][i] == index) return;
        indices[term + 1][counts[term + 1]++] = index;
    }
};

template <class M, int Stage>
inline constexpr TermPlaces<M> term_places{Stage};

/// Visits the DeclaredReads of the stages, from the cell that they update. The first `Kept` terms
/// stay, as if they were media, and the others are replaced by their reads.
template <class M, int Kept = 0, class Visit>
constexpr void for_each_read(Visit visit) {
    if constexpr (term_count<M> == 0) {
        for_each_listed<M>(visit);
    } else {
        for_each_index<0, Traits<M>::stages>([&](auto stage) {
            constexpr const TermPlaces<M>& places = term_places<M, stage>;
            for_each_listed<M>([&](const DeclaredRead& one) {
                if (!one.covers(stage, one.field, one.component) ||
                    (one.reader != by_update && one.reader < Kept) ||
                    term_with<M>(one.field) >= Kept)
                    return;
                for (int i = 0; i < places.count(one.reader); ++i)
                    visit(DeclaredRead{stage, one.field, one.component, one.components,
                                       places.at(one.reader, i) + one.offset});
            });
        });
    }
}

/// The fields that a stage may update in place: it writes them, and reads them in no other cell.
template <class M>
constexpr FieldMask may_overwrite(int stage) {
    FieldMask beside = DeclaresReads<M> ? 0 : all_fields;
    for_each_read<M>([&](const DeclaredRead& one) {
        if (one.field < field_count<typename M::Cell> &&
            one.covers(stage, one.field, one.component) && !(one.offset == Coord{}))
            beside |= FieldMask{1} << one.field;
    });
    const StageMasks masks = Traits<M>::masks(stage);
    return Traits<M>::remembers ? 0 : masks.written & (~beside | Traits<M>::local | masks.hidden);
}

/// Some of the offsets of a stencil, a bit for each.
template <int Dims, int Radius, bool Diagonals>
struct OffsetsWithin {
    static constexpr int dims = Dims, radius = Radius, side = 2 * radius + 1;
    static constexpr int bits = !Diagonals  ? dims * side
                                : dims == 2 ? side * side
                                            : side * side * side;

    std::uint64_t words[ceil_div(bits, 64)]{};

    HALOGEN_FN static constexpr unsigned bit_of(Coord offset) {
        if constexpr (Diagonals)
            return offset.x + radius +
                   side * (offset.y + radius + (dims == 3 ? side * (offset.z + radius) : 0));
        else
            return radius + (offset.z != 0   ? 2 * side + offset.z
                             : offset.y != 0 ? side + offset.y
                                             : offset.x);
    }

    HALOGEN_FN static constexpr bool could_hold(Coord offset) {
        return Stencil{Dims, Radius, Diagonals}.contains(offset);
    }
    constexpr void add(Coord offset) {
        words[bit_of(offset) / 64] |= std::uint64_t{1} << bit_of(offset) % 64;
    }
    HALOGEN_FN constexpr bool contains(Coord offset) const {
        return (words[bits <= 64 ? 0 : bit_of(offset) / 64] >> bit_of(offset) % 64 & 1) != 0;
    }
    constexpr bool is_whole_stencil() const {
        int count = 0;
        for (const std::uint64_t word : words) count += std::popcount(word);
        return count == (Diagonals ? bits : dims * 2 * radius + 1);
    }
};

template <class M>
using OffsetSet = OffsetsWithin<Traits<M>::dims, Traits<M>::radius, Traits<M>::diagonals>;

}  // namespace halogen::detail
