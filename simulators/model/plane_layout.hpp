#pragma once

// Which of a stage's sources a tile keeps at hand, and where: in shared memory on a GPU, and in a
// thread's buffer on a CPU. Their neighbours then lie at constant distances.
//
// A *ring* has a slot for each slice that a turn needs of a term, or of some numbers that are read
// alike. A slot has the tile's rows and those around them, and a row has each number's cells in
// turn. So only a slot's size depends on the tile's height, which is chosen at run time.

#include <halogen/simulators/model/stage_plan.hpp>
#include <halogen/storage/copy/field_view.hpp>

namespace halogen::detail {

/// What a back end offers for rings.
struct PlaneMemory {
    int width;    ///< Of a tile.
    int line;     ///< The bytes that one access may move, to which rows are aligned.
    bool copies;  ///< Whether the numbers that are read often get rings too, while they fit.
    int ahead;    ///< So many turns before they are read, they are copied.
    /// The bytes that every device has, and that the largest ones have.
    int least_bytes, most_bytes;
};

struct PlaneRing {
    int source;  ///< The first of its own.
    ClosedRange x, rows;
    int first, newest;  ///< Slices, as in Extent. Copies may go further than is read.
    int slots, row_bytes;
    int pitch;  ///< Of the rows. It is an odd number of lines, so a column spreads over the banks.
    int table;  ///< Where its slots begin in the list of all, in which each ring's come twice.

    constexpr int slot_bytes(int height) const { return pitch * (height + rows.size() - 1); }
};

template <class M, int Stage, PlaneMemory Memory>
struct PlaneLayout {
    using Plan = StagePlan<M, Stage>;
    static constexpr const auto& plan = stage_plan<M, Stage>;
    static constexpr int none = -1;

    PlaneRing rings[Plan::sources]{};
    int count = 0, term_rings = 0;  ///< The terms' come first, in their order.
    int copied = 0, table_size = 0;
    int ring_of[Plan::sources]{};
    int start[Plan::numbers]{};  ///< Of a number, in its ring's rows.
    int warm_up = 0;             ///< The turns before the first that updates cells.

    /// How many cells of a number one instruction copies.
    static constexpr int piece(int n) { return std::min(Memory.line / plan.bytes[n], max_run); }

    constexpr PlaneLayout() {
        for (int& ring : ring_of) ring = none;
        for_each_index<medium_term_count<M>, term_count<M>>([&](auto term) {
            const int source = Plan::source_of(term);
            const Ranges& all = plan.of[source].all;
            if (plan.of[source].reads == 0) return;
            using Term = TermAt<M, term>;
            ring_of[source] = add_ring(source, all.x, 0);
            set_row_bytes(count - 1, start_of<Term>(slot_count<Term>));
        });
        term_rings = count;
        constexpr int reads_worth_a_copy = 4;
        for (int n = 0; Memory.copies && n < Plan::numbers; ++n)
            if (plan.of[n].reads >= reads_worth_a_copy && !is_layered(n)) add_number(n);
        for (int i = 0; i < count; ++i) {
            rings[i].table = table_size;
            table_size += 2 * rings[i].slots;
            warm_up = std::max(warm_up, rings[i].newest - rings[i].first);
        }
    }

    /// Where a slot of a term lies in its ring's rows. Past the last, it gives their length.
    template <class Term>
    static constexpr int start_of(int slot) {
        const int cells =
            Memory.width + plan.of[Plan::source_of(term_number<M, Term>)].all.x.size() - 1;
        int start = 0;
        for_each_slot<Term>([&](auto each) {
            if (slot-- > 0)
                start += round_up(cells * int{sizeof(typename decltype(each)::Type)}, Memory.line);
        });
        return start;
    }

    constexpr int bytes(int height) const {
        int sum = 0;
        for (int i = 0; i < count; ++i) sum += rings[i].slots * rings[i].slot_bytes(height);
        return sum;
    }

    /// Whether every device has room for some tile, and the largest for one with few rows of rim.
    constexpr bool fits(int good_height) const {
        constexpr int least_height = 3;  // For two rows a thread, and a spare one.
        return Traits<M>::dims < 3 ? bytes(1) <= Memory.least_bytes
                                   : bytes(least_height) <= Memory.least_bytes &&
                                         bytes(good_height) <= Memory.most_bytes;
    }

private:
    static constexpr bool is_layered(int n) {
        FieldMask bit = 0;
        for_each_slot<typename M::Cell>([&](auto slot) {
            if (n-- == 0) bit = FieldMask{1} << slot.field;
        });
        return (bit & Traits<M>::layered) != 0;
    }

    constexpr void set_row_bytes(int ring, int bytes) {
        rings[ring].row_bytes = bytes;
        rings[ring].pitch = bytes | Memory.line;
    }

    constexpr int add_ring(int source, ClosedRange x, int ahead) {
        const Extent& extent = plan.of[source];
        rings[count] = {source,
                        x,
                        extent.all.rows,
                        extent.all.slices.low,
                        extent.newest() + ahead,
                        extent.depth() + ahead,
                        0,
                        0,
                        0};
        return count++;
    }

    constexpr void add_number(int n) {
        constexpr int good_height = 8;
        const Extent& extent = plan.of[n];
        const ClosedRange x{round_down(extent.all.x.low, piece(n)),
                            round_up(extent.all.x.high, piece(n))};
        const int before = count;
        int ring = 0;
        while (ring < count && !is_alike(rings[ring].source, n)) ++ring;
        if (ring == count) add_ring(n, x, Memory.ahead);
        start[n] = rings[ring].row_bytes;
        set_row_bytes(
            ring, start[n] + round_up((Memory.width + x.size() - 1) * plan.bytes[n], Memory.line));
        if (fits(good_height)) {
            ring_of[n] = ring;
            ++copied;
        } else {
            set_row_bytes(ring, start[n]);
            count = before;
        }
    }

    static constexpr bool is_alike(int source, int n) {
        return source < Plan::numbers && plan.bytes[source] == plan.bytes[n] &&
               plan.of[source].all == plan.of[n].all && plan.of[source].oldest == plan.of[n].oldest;
    }
};

}  // namespace halogen::detail
