#pragma once

// Which values pass between the levels of a fused pass, and when: the access table, worked out at
// compile time for a tile that travels along the slowest axis.
//
// A number's *source* is the level that wrote it, or memory. Terms are computed wherever they are
// read. In turn t of the tile's trip, a value with *lag* k belongs to slice t - k.

#include <halogen/core/model/expanded_reads.hpp>
#include <halogen/simulators/model/range.hpp>

namespace halogen::detail::cuda {

inline constexpr int from_memory = -1, from_previous = -2;

/// What each stage reads of each number, without the fields in `Absent`. A `Light` tiling takes
/// every cell to be read at every offset, since a mirror's ghost stands for another cell.
template <class M, FieldMask Absent, bool Light = false>
struct NumberReads {
    using T = Traits<M>;
    static constexpr int cell_numbers = slot_count<typename T::Cell>;
    static constexpr int numbers = cell_numbers + slot_count<typename T::Medium>;
    static constexpr int RY = T::dims == 3 ? T::radius : 0;

    struct Number {
        int field, component, bytes;  ///< The field is numbered as in the access table.
        FieldMask bit;                ///< In the masks of Cell; 0 for a medium.
    };

    Number of[numbers]{};
    OffsetSet<M> listed[T::stages][numbers]{};
    Ranges bounds[T::stages][numbers]{};
    ClosedRange slices_in_row[T::stages][numbers][2 * RY + 1]{};

    static constexpr Coord offset(int x, int row, int slice) {
        return T::dims == 3 ? Coord{x, row, slice} : Coord{x, slice};
    }

    constexpr NumberReads() {
        for (int stage = 0; stage < T::stages; ++stage) {
            for (int n = 0; n < numbers; ++n) {
                bounds[stage][n].x.clear();
                bounds[stage][n].rows.clear();
                bounds[stage][n].slices.clear();
                for (ClosedRange& slices : slices_in_row[stage][n]) slices.clear();
            }
        }
        int count = 0;
        for_each_slot<typename T::Cell>([&](auto slot) {
            of[count++] = {slot.field, slot.component, sizeof(typename decltype(slot)::Type),
                           FieldMask{1} << slot.field};
        });
        for_each_slot<typename T::Medium>([&](auto slot) {
            of[count++] = {field_count<typename T::Cell> + slot.field, slot.component,
                           sizeof(typename decltype(slot)::Type), 0};
        });
        FieldMask unread[T::stages];
        for (int stage = 0; stage < T::stages; ++stage)
            unread[stage] = T::masks(stage).hidden | Absent;
        auto note = [&](const DeclaredRead& one) {
            for (int n = 0; n < numbers; ++n) {
                if (one.field != of[n].field) continue;
                for (int stage = 0; stage < T::stages; ++stage)
                    if (one.covers(stage, of[n].field, of[n].component) &&
                        (of[n].bit & unread[stage]) == 0 &&
                        ((of[n].bit & T::local) == 0 || one.offset == Coord{}))
                        add(stage, n, one.offset);
            }
        };
        for_each_read<M, medium_term_count<M>>(note);
        if constexpr (Light || !DeclaresReads<M>) {
            const int last = of[(DeclaresReads<M> ? cell_numbers : numbers) - 1].field;
            const Box box = grow(cell_box({}), on_axes(T::dims, T::radius));
            for (Index i = 0; i < box.count(); ++i)
                if (M::stencil.contains(position_in(box, i)))
                    for (int field = 0; field <= last; ++field)
                        note({each_one, field, each_one, 0, position_in(box, i)});
        }
    }

private:
    constexpr void add(int stage, int n, Coord at) {
        const int row = T::dims == 3 ? at.y : 0, slice = T::dims == 3 ? at.z : at.y;
        listed[stage][n].add(at);
        bounds[stage][n].x.add(at.x);
        bounds[stage][n].rows.add(row);
        bounds[stage][n].slices.add(slice);
        slices_in_row[stage][n][RY + row].add(slice);
    }
};

template <class M, FieldMask Absent, bool Light = false>
inline constexpr NumberReads<M, Absent, Light> number_reads{};

/// The values of a pass of so many steps. With a `Light` tiling, rows pass between warps a turn
/// after they are computed, so that one barrier a turn serves all levels.
template <class M, FieldMask Absent, int Steps, bool Light = false>
class Dataflow {
    using T = Traits<M>;
    using Reads = NumberReads<M, Absent, Light>;
    static constexpr const auto& reads = number_reads<M, Absent, Light>;
    static constexpr int RY = Reads::RY;

public:
    static constexpr int levels = Steps * T::stages, numbers = Reads::numbers;
    static constexpr int row_reach = RY;

    int delay[levels]{};  ///< The lag of what a level computes.
    /// The cells that some level must compute, and those that are read of memory, around a cell
    /// that the pass yields.
    Ranges computed{{0, 0}, {0, 0}, {0, 0}}, loaded = computed;

    /// Where a level finds a number, or with `levels` where its final value is.
    constexpr int source(int level, int n) const {
        int writer = level - 1;
        while (writer >= 0 && (written_[writer % T::stages] & reads.of[n].bit) == 0) --writer;
        return writer;
    }
    constexpr int previous_source(int level, int n) const {
        return level < T::stages ? from_previous : source((level / T::stages - 1) * T::stages, n);
    }
    /// Whether the number outlasts a step, and whether it also has a previous level.
    static constexpr bool lasts(int n) { return (reads.of[n].bit & ~T::scratch & ~Absent) != 0; }
    static constexpr bool is_remembered(int n) { return T::remembers && lasts(n); }

    /// The lags at which a thread of `rows` rows holds a source's number, in a row that may lie
    /// beyond its own.
    constexpr ClosedRange window(int source, int n, int row, int rows) const {
        ClosedRange lags = read_in(source, n, row, rows);
        if (source < 0 || row < 0 || row >= rows) return lags;
        for (int other = -RY; other < rows + RY; ++other)
            if (const ClosedRange theirs = read_in(source, n, other, rows);
                wrap(other, rows) == row && theirs.size() > 0)
                lags.add(theirs.low);
        if (lags.size() > 0) lags.add(delay[source]);
        return lags;
    }

    /// The level before which warps pass each other rows of a source's number, or -1.
    constexpr int exchange(int source, int n) const {
        return source < 0 ? -1 : exchange_[source][n];
    }
    constexpr bool has_exchange(int level) const { return has_exchange_[level]; }

    constexpr Dataflow() {
        for (auto& of_source : lags_)
            for (auto& of_number : of_source)
                for (ClosedRange& of_row : of_number) of_row.clear();
        for (int stage = 0; stage < T::stages; ++stage)
            written_[stage] = T::masks(stage).written & ~Absent;
        for (auto& of_source : exchange_)
            for (int& level : of_source) level = -1;
        for (int level = 0; level < levels; ++level) {
            set_delay(level);
            note_lags(level);
        }
        for (int level = 0, latest = -1; level < levels; ++level)
            latest = place_exchanges(level, Light ? -1 : latest);
        // The last level also stores what it has not computed: see Levels::fused.
        for (int n = 0; n < numbers; ++n) {
            if (!is_remembered(n)) continue;
            lags(previous_source(levels, n), n, 0).add(delay[levels - 1]);
            if (source(levels, n) < 0) lags(from_memory, n, 0).add(delay[levels - 1]);
        }
        find_margins();
    }

private:
    constexpr ClosedRange& lags(int source, int n, int row) {
        return lags_[source + 2][n][RY + row];
    }

    constexpr ClosedRange read_in(int source, int n, int row, int rows) const {
        ClosedRange found{};
        found.clear();
        for (int dy = std::max(-RY, row - rows + 1); dy <= std::min(RY, row); ++dy)
            found.add(lags_[source + 2][n][RY + dy]);
        return found;
    }

    constexpr void set_delay(int level) {
        delay[level] = level > 0 ? delay[level - 1] : 0;
        for (int n = 0; n < numbers; ++n) {
            const int from = source(level, n);
            for (int dy = -RY; from >= 0 && dy <= RY; ++dy) {
                const int ahead = reads.slices_in_row[level % T::stages][n][RY + dy].high;
                const int crossing = Light && dy != 0 ? 1 : 0;
                delay[level] = std::max(delay[level], delay[from] + ahead + crossing);
            }
        }
    }

    constexpr void note_lags(int level) {
        for (int n = 0; n < numbers; ++n) {
            const int from = source(level, n);
            for (int dy = -RY; dy <= RY; ++dy) {
                const ClosedRange slices = reads.slices_in_row[level % T::stages][n][RY + dy];
                lags(from, n, dy).add({delay[level] - slices.high, delay[level] - slices.low});
            }
            if (is_remembered(n)) lags(previous_source(level, n), n, 0).add(delay[level]);
        }
    }

    /// 1 if some stage reads that row of the slice before, which a mirror may make of this turn's.
    static constexpr int looks_back(int n, int dy) {
        for (const auto& of_stage : reads.slices_in_row)
            if (T::radius == 1 && of_stage[n][RY + dy].low < 0) return 1;
        return 0;
    }

    /// Rows cross once a turn, for their first reader. They join the `latest` exchange, unless they
    /// have been computed since. Returns the level of the exchange that is then the latest.
    constexpr int place_exchanges(int level, int latest) {
        const auto crosses = [&](int n) {
            const ClosedRange rows = reads.bounds[level % T::stages][n].rows;
            const int from = source(level, n);
            return from >= 0 && exchange_[from][n] < 0 && (rows.low < 0 || rows.high > 0);
        };
        for (int n = 0; n < numbers; ++n) {
            if (!crosses(n)) continue;
            const int from = source(level, n);
            for (int dy = -RY; dy <= RY; ++dy)
                if (latest < 0 || (dy != 0 && from >= latest &&
                                   lags(from, n, dy).low <= delay[from] + looks_back(n, dy)))
                    latest = level;
        }
        for (int n = 0; n < numbers; ++n)
            if (crosses(n)) exchange_[source(level, n)][n] = latest;
        if (latest >= 0) has_exchange_[latest] = true;
        return latest;
    }

    constexpr void find_margins() {
        Ranges needed[levels]{};
        for (Ranges& cells : needed) cells = computed;
        const auto cover = [](Ranges& all, const Ranges& cells, const Ranges& by) {
            all.x.add({cells.x.low + by.x.low, cells.x.high + by.x.high});
            all.rows.add({cells.rows.low + by.rows.low, cells.rows.high + by.rows.high});
            all.slices.add({cells.slices.low + by.slices.low, cells.slices.high + by.slices.high});
        };
        const Ranges own = computed;
        for (int level = levels - 1; level >= 0; --level) {
            const auto of = [&](int from) -> Ranges& { return from < 0 ? loaded : needed[from]; };
            for (int n = 0; n < numbers; ++n) {
                cover(of(source(level, n)), needed[level], reads.bounds[level % T::stages][n]);
                if (is_remembered(n)) cover(of(previous_source(level, n)), needed[level], own);
            }
            cover(computed, needed[level], own);
        }
        cover(loaded, computed, own);
    }

    FieldMask written_[T::stages]{};
    ClosedRange lags_[levels + 2][numbers][2 * RY + 1]{};
    int exchange_[levels][numbers]{};
    bool has_exchange_[levels]{};
};

template <class M, FieldMask Absent, int Steps, bool Light = false>
inline constexpr Dataflow<M, Absent, Steps, Light> dataflow{};

}  // namespace halogen::detail::cuda
