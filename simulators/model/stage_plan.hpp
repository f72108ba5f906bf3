#pragma once

// What a tile needs of each number and each of the Terms, as it takes one stage slice by slice
// along the slowest axis. In each *turn*, every term is computed in the newest slice in which it is
// needed, and then the cells of one slice are updated. So no term is computed twice in a tile.

#include <utility>

#include <halogen/core/model/expanded_reads.hpp>
#include <halogen/simulators/model/range.hpp>

namespace halogen::detail {

/// Between (x, y, z) and (x, row, slice). Each is the inverse of itself.
template <class M>
HALOGEN_FN constexpr Coord by_slices(Coord at) {
    return Traits<M>::dims == 3 ? at : Coord{at.x, at.z, at.y};
}

/// Where something is read, from the cell that is updated.
struct Extent {
    Ranges all;
    int oldest;  ///< The first slice that a turn reads. Those before it were read by earlier turns.
    int reads;   ///< How many the functions of the stage make of it, each in its own cell.

    constexpr int newest() const { return all.slices.high; }
    /// How many slices a turn needs.
    constexpr int depth() const { return newest() - oldest + 1; }
};

/// Its *sources* are NumbersOf, and then the Terms.
template <class M, int Stage>
struct StagePlan {
    using T = Traits<M>;
    static constexpr int numbers = boost::mp11::mp_size<NumbersOf<M>>::value;
    static constexpr int sources = numbers + term_count<M> - medium_term_count<M>;

    static constexpr int source_of(int term) { return numbers + term - medium_term_count<M>; }
    static constexpr int term_of(int source) { return source - numbers + medium_term_count<M>; }

    Extent of[sources]{};
    int bytes[numbers]{};
    /// Of a term, from 1: it reads only terms of lower levels. 0 for one that the stage leaves out.
    int level[sources]{};
    int levels = 0;

    constexpr StagePlan() {
        for (Extent& extent : of) {
            extent.all.x.clear();
            extent.all.rows.clear();
            extent.all.slices.clear();
            extent.oldest = extent.all.slices.low;
        }
        list_numbers();
        add_reads_of(by_update, own);
        for (int source = sources - 1; source >= numbers; --source)
            if (of[source].reads > 0) add_reads_of(term_of(source), of[source].all);
        for (int source = numbers; source < sources; ++source)
            if (of[source].reads > 0) set_level(source);
    }

    /// Whether it makes so many reads of numbers that their addresses and their trips to the cache
    /// bound its speed.
    constexpr bool reads_much() const {
        constexpr int many = 128;
        int sum = 0;
        for (int n = 0; n < numbers; ++n) sum += of[n].reads;
        return sum > many;
    }

private:
    static constexpr Ranges own{{0, 0}, {0, 0}, {0, 0}};
    static constexpr StageMasks masks = T::masks(Stage);

    constexpr void list_numbers() {
        int n = 0;
        const auto note = [&](int first_field, auto slot) {
            field_[n] = first_field + slot.field;
            component_[n] = slot.component;
            bytes[n++] = sizeof(typename decltype(slot)::Type);
        };
        for_each_slot<typename T::Cell>([&](auto slot) { note(0, slot); });
        for_each_slot<typename T::Medium>(
            [&](auto slot) { note(field_count<typename T::Cell>, slot); });
    }

    /// Without a list, a stage is taken to read its cells everywhere, and its media nowhere.
    constexpr void add_reads_of(int reader, Ranges places) {
        for_each_listed<M>([&](const DeclaredRead& one) {
            if (one.reader == reader && one.covers(Stage, one.field, one.component))
                add(one, places);
        });
        for (int field = 0; reader == by_update && field < field_count<typename T::Cell>; ++field) {
            if (has_field(masks.stored & ~masks.written, field))
                add({Stage, field, each_one, 0, {}}, own);
            if (!DeclaresReads<M>)
                for_each_offset(M::stencil,
                                [&](Coord at) { add({Stage, field, each_one, 0, at}, own); });
        }
    }

    constexpr void add(const DeclaredRead& one, Ranges places) {
        const Coord by = by_slices<M>(one.offset);
        if (const int term = term_with<M>(one.field); term >= medium_term_count<M>)
            return add(of[source_of(term)], places, by);
        if (one.field < field_count<typename T::Cell> &&
            (has_field(masks.hidden, one.field) ||
             (has_field(T::local, one.field) && by != Coord{})))
            return;
        const bool is_own = one.reader == by_update && by == Coord{};
        for (int n = 0; n < numbers; ++n) {
            if (!one.covers(Stage, field_[n], component_[n])) continue;
            // `update` may read a value that the cell also keeps, which takes one load.
            if (!is_own || !std::exchange(reads_own_[n], true)) add(of[n], places, by);
        }
    }

    static constexpr void add(Extent& extent, Ranges places, Coord by) {
        extent.all.x.add({places.x.low + by.x, places.x.high + by.x});
        extent.all.rows.add({places.rows.low + by.y, places.rows.high + by.y});
        extent.all.slices.add({places.slices.low + by.z, places.slices.high + by.z});
        extent.oldest = std::min(extent.oldest, places.slices.high + by.z);
        ++extent.reads;
    }

    constexpr void set_level(int source) {
        level[source] = 1;
        for_each_listed<M>([&](const DeclaredRead& one) {
            if (one.reader != term_of(source)) return;
            if (const int term = term_with<M>(one.field); term >= medium_term_count<M>)
                level[source] = std::max(level[source], level[source_of(term)] + 1);
        });
        levels = std::max(levels, level[source]);
    }

    int field_[numbers]{}, component_[numbers]{};
    bool reads_own_[numbers]{};
};

template <class M, int Stage>
inline constexpr StagePlan<M, Stage> stage_plan{};

}  // namespace halogen::detail
