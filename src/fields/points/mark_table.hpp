#pragma once

// All that the host does with marks: it lists them, sorts them into a table, and applies them.

#include <algorithm>
#include <cstring>
#include <functional>

#include <halogen/core/geometry/stack.hpp>
#include <halogen/fields/memory/workspace.hpp>
#include <halogen/fields/points/marks.hpp>

namespace halogen::detail {

using MarkVisitor = std::function<void(Coord cell, Mark mark)>;

/// The memory behind Marks.
class MarkTable {
public:
    MarkTable() = default;
    /// `list` passes every mark to its visitor, those of one cell in the order in which they apply.
    /// It is called three times. One segment begins at the x `aligned_x`.
    MarkTable(const std::function<void(const MarkVisitor&)>& list, int aligned_x,
              Workspace& workspace);

    /// Its `values` are still to be set.
    const Marks& marks() const { return marks_; }

private:
    void cover(const Box& cell);

    Marks marks_;
    Pool::Block rows_, starts_, list_, runs_;
};

/// Where a rank's table has a cell of a member, given the box that its arrays hold of each. Sources
/// add to halos too, so the members lie further apart there than in the stack of their fields.
inline Coord marked_place(Coord cell, int member, const Box& stored) {
    return Stack{.thickness = stored.size().z}.place(cell, member);
}
/// The table as that member's kernels need it, whose cells are in its own grid.
Marks marks_of_member(Marks all, int member, const Box& stored);

/// Visits one mark for each component of a field in a cell. Their values lie side by side in a
/// step's row, from the byte `place` on.
void mark_cell(const MarkVisitor& visit, Coord cell, const FieldInfo& info, int field, int stage,
               bool adds, Index place);

/// Applies the marks of a stage that has just computed `box` on the host. `array_of(field)` is
/// where the stage has written that field. On a device, the stage's kernel applies them.
template <class ArrayOf>
void apply_marks(const Marks& marks, const Box& box, Index step, int stage, const Strides& layout,
                 ArrayOf array_of) {
    const Box part = intersect(box, marks.bounds);
    if (part.empty()) return;
    std::byte* row = marks.row_of(step);
    for_each_cell(with_range(part, 0, part.low.x, part.low.x + 1), [&](Coord first) {
        const std::uint32_t end = marks.of({part.high.x - 1, first.y, first.z}).end;
        Coord segment{marks.segment_start(first.x), first.y, first.z};
        for (auto [at, segment_end] = marks.of(segment); at < end;) {
            while (at >= segment_end) {
                segment.x += Marks::segment;
                segment_end = marks.of(segment).end;
            }
            const Mark& mark = marks.marks[at];
            const int x = segment.x + mark.x, count = std::max<int>(marks.runs[at], 1);
            const int low = std::max(x, part.low.x), high = std::min(x + count, part.high.x);
            at += count;
            if (mark.stage != stage || low >= high) continue;
            std::byte* number = mark.number_in(array_of(mark.field), layout.plane,
                                               layout.index({low, first.y, first.z}));
            if (count == 1)
                mark.apply<15>(number, row, true);
            else
                std::memcpy(row + mark.place + Index{low - x} * mark.size, number,
                            Index{high - low} * mark.size);
        }
    });
}

}  // namespace halogen::detail
