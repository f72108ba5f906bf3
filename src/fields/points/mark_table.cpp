#include <numeric>
#include <utility>

#include <halogen/fields/points/mark_table.hpp>
#include <halogen/fields/points/point_ops.hpp>

namespace halogen::detail {
namespace {

/// Computes Marks::runs. In `starts`, an empty segment ends each row, so no run crosses rows.
std::vector<std::uint16_t> runs_of(std::span<const Mark> marks,
                                   std::span<const std::uint32_t> starts) {
    std::vector<std::uint16_t> runs(marks.size());
    Index next_cell = -1;
    for (Index segment = std::ssize(starts) - 2; segment >= 0; --segment) {
        for (Index at = Index{starts[segment + 1]} - 1; at >= starts[segment]; --at) {
            const Mark& mark = marks[at];
            const Index cell = segment * Marks::segment + mark.x;
            const auto leads_to = [&](const Mark& next) {
                return next.place == mark.place + mark.size && next.size == mark.size &&
                       next.field == mark.field && next.component == mark.component;
            };
            const bool goes_on = std::exchange(next_cell, cell) == cell + 1 &&
                                 leads_to(marks[at + 1]) && runs[at + 1] < UINT16_MAX;
            if (mark.size < Mark::adds) runs[at] = goes_on ? runs[at + 1] + 1 : 1;
        }
    }
    return runs;
}

}  // namespace

MarkTable::MarkTable(const std::function<void(const MarkVisitor&)>& list, int aligned_x,
                     Workspace& workspace) {
    list([&](Coord cell, Mark /*mark*/) { cover(cell_box(cell)); });
    if (marks_.clusters == 0) return;
    Box& bounds = marks_.bounds;
    bounds = std::accumulate(marks_.cluster, marks_.cluster + marks_.clusters, Box{}, bounding);
    bounds.low.x -= wrap(bounds.low.x - aligned_x, Marks::segment);

    // Rows without marks share the first entries, which stay zero.
    const int entries = ceil_div(bounds.size().x, Marks::segment) + 1;
    std::vector<std::uint32_t> rows(bounds.count() / bounds.size().x), starts(entries);
    const auto entry_after = [&](Coord cell) {
        const Coord at = cell - bounds.low;
        std::uint32_t& row = rows[at.y + Index{at.z} * bounds.size().y];
        if (row == 0) {
            row = static_cast<std::uint32_t>(starts.size());
            starts.resize(starts.size() + entries);
        }
        return row + at.x / Marks::segment + 1;
    };
    list([&](Coord cell, Mark /*mark*/) {
        const std::uint32_t entry = entry_after(cell);
        ++starts[entry];
    });
    const std::size_t count = std::accumulate(starts.begin(), starts.end(), std::size_t{0});
    // A counting sort. Entry i + 1 is the cursor of segment i, and so ends as the start of i + 1.
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    std::vector<Mark> marks(count);
    list([&](Coord cell, Mark mark) {
        mark.x = static_cast<std::uint8_t>((cell.x - bounds.low.x) % Marks::segment);
        marks[starts[entry_after(cell)]++] = mark;
    });

    marks_.rows = data_of<std::uint32_t>(rows_ = beside_cells(rows, workspace));
    marks_.starts = data_of<std::uint32_t>(starts_ = beside_cells(starts, workspace));
    marks_.marks = data_of<Mark>(list_ = beside_cells(marks, workspace));
    if (workspace.space() == Space::host)
        marks_.runs =
            data_of<std::uint16_t>(runs_ = beside_cells(runs_of(marks, starts), workspace));
}

// Of the clusters near the cell, the one that grows least takes it. If none is near, the cell
// starts a new cluster while there is room for one.
void MarkTable::cover(const Box& cell) {
    constexpr int near = 32;
    Box* best = nullptr;
    Index least = 0;
    for (Box& cluster : std::span(marks_.cluster, marks_.clusters)) {
        if (cluster.contains(cell.low)) return;
        const Index growth = bounding(cluster, cell).count() - cluster.count();
        const bool may_take = marks_.clusters == Marks::most_clusters ||
                              with_range(grow(cluster, Coord{0, near, near}), 0,
                                         cluster.low.x - 8 * near, cluster.high.x + 8 * near)
                                  .contains(cell.low);
        if (!may_take || (best != nullptr && growth >= least)) continue;
        best = &cluster;
        least = growth;
    }
    Box& taker = best != nullptr ? *best : marks_.cluster[marks_.clusters++];
    taker = bounding(taker, cell);
}

Marks marks_of_member(Marks all, int member, const Box& stored) {
    const Coord back = Coord{} - marked_place({}, member, stored);
    all.member_z = marked_place({}, 1, stored).z;
    all.bounds = shift(all.bounds, back);
    for (Box& cluster : all.cluster) cluster = shift(cluster, back);
    return all;
}

void mark_cell(const MarkVisitor& visit, Coord cell, const FieldInfo& info, int field, int stage,
               bool adds, Index place) {
    const int size = size_of(info.stored_type()), apart = adds ? size_of(info.type) : size;
    for (Index i = 0; i < info.components; ++i)
        visit(cell, {.place = static_cast<std::uint32_t>(place + i * apart),
                     .component = static_cast<std::uint16_t>(i),
                     .offset = static_cast<std::uint16_t>(info.member_offset + i * size),
                     .field = static_cast<std::uint8_t>(field),
                     .stage = static_cast<std::uint8_t>(stage),
                     .x = 0,
                     .size = static_cast<std::uint8_t>(size + (adds ? Mark::adds : 0))});
}

}  // namespace halogen::detail
