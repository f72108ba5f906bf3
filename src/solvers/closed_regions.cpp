// Regions are found by union-find in two stages. Each rank joins the segments of its rows into
// patches. Then all ranks learn all patches and which of them touch, and join those into regions.

#include <algorithm>
#include <numeric>
#include <set>

#include <halogen/solvers/closed_regions.hpp>
#include <halogen/solvers/ops/setup.hpp>

namespace halogen::detail {
namespace {

/// Disjoint sets of numbers, each named by its least member.
class UnionFind {
public:
    explicit UnionFind(Index count) : parents_(count) {
        std::iota(parents_.begin(), parents_.end(), Index{0});
    }

    Index find(Index i) {
        while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
        return i;
    }
    void join(Index one, Index other) {
        const Index a = find(one), b = find(other);
        parents_[std::max(a, b)] = std::min(a, b);
    }

private:
    std::vector<Index> parents_;
};

/// Cells of one rank that are connected within it.
struct RankPatch {
    Index label;  ///< The place of its first cell in the whole grid.
    Index cells = 0, draining_cells = 0;
};

/// The labels of two patches that touch.
using PatchContact = std::array<Index, 2>;

Box box_of_segment(const RowSegment& segment) {
    return {segment.first, segment.first + Coord{segment.length, 1, 1}};
}

/// Cuts this rank's rows at the walls. Each segment's `set` is its number of draining cells.
std::vector<RowSegment> conducting_segments(SolverGrid& grid) {
    const std::vector<float> kinds = grid.read<float>(SolverGrid::right, grid.owned());
    std::vector<RowSegment> segments;
    Index i = 0;
    for_each_cell(grid.owned(), [&](Coord cell) {
        const auto kind = static_cast<CellKind>(static_cast<int>(kinds[i++]));
        if (kind == CellKind::insulates) return;
        if (segments.empty() || segments.back().first + Coord{segments.back().length, 0, 0} != cell)
            segments.push_back({cell, 0, 0});
        ++segments.back().length;
        if (kind == CellKind::drains) ++segments.back().set;
    });
    return segments;
}

/// Joins segments that touch, and gives each the number of its patch as its `set`.
std::vector<RankPatch> join_into_patches(std::vector<RowSegment>& segments, const Box& whole) {
    const Index count = std::ssize(segments);
    const auto start = [&](Index i) { return index_in(whole, segments[i].first); };
    UnionFind sets(count);
    for (const int axis : {1, 2}) {
        const Index stride = Index{whole.high.x} * (axis == 1 ? 1 : whole.high.y);
        for (Index i = 0, behind = 0; i < count; ++i) {
            if (segments[i].first[axis] == 0) continue;
            const Index low = start(i) - stride, high = low + segments[i].length;
            while (start(behind) + segments[behind].length <= low) ++behind;
            for (Index j = behind; start(j) < high; ++j) sets.join(i, j);
        }
    }
    std::vector<RankPatch> patches;
    for (Index i = 0; i < count; ++i) {
        const Index root = sets.find(i);
        if (root == i) patches.push_back({start(i)});
        const Index patch = root == i ? std::ssize(patches) - 1 : segments[root].set;
        patches[patch].cells += segments[i].length;
        patches[patch].draining_cells += std::exchange(segments[i].set, patch);
    }
    return patches;
}

/// Collective. The contacts across this rank's low faces, of which a halo exchange tells.
std::vector<PatchContact> contacts_of(SolverGrid& grid, const std::vector<RowSegment>& segments,
                                      const std::vector<RankPatch>& patches) {
    const auto labels_on = [&](const Box& face) {
        std::vector<double> labels(face.count(), -1);
        for (const RowSegment& segment : segments)
            for_each_cell(intersect(box_of_segment(segment), face), [&](Coord cell) {
                labels[index_in(face, cell)] = static_cast<double>(patches[segment.set].label);
            });
        return labels;
    };
    const Box& owned = grid.owned();
    const Partition& partition = grid.domain().partition;
    std::set<PatchContact> contacts;
    for (int axis = 0; axis < partition.dims(); ++axis) {
        const Box high = with_range(owned, axis, owned.high[axis] - 1, owned.high[axis]);
        grid.write(SolverGrid::residual, high, labels_on(high).data());
        grid.exchange(SolverGrid::residual, grid.star());
        if (owned.low[axis] == 0 && !partition.periodic(axis)) continue;

        const Box low = with_range(owned, axis, owned.low[axis], owned.low[axis] + 1);
        run_cells(CopyFromBehind{grid.data<double>(SolverGrid::residual), axis,
                                 grid.data<double>(SolverGrid::solution)},
                  low, grid.layout(), grid.domain().workspace);
        const std::vector<double> own = labels_on(low),
                                  theirs = grid.read<double>(SolverGrid::solution, low);
        for (std::size_t i = 0; i < own.size(); ++i)
            if (own[i] >= 0 && theirs[i] >= 0)
                contacts.insert({static_cast<Index>(own[i]), static_cast<Index>(theirs[i])});
    }
    return {contacts.begin(), contacts.end()};
}

/// Collective. All ranks' values, on each.
template <class T>
std::vector<T> from_all_ranks(const std::vector<T>& own, const Communicator& ranks) {
    std::vector<Index> ends(ranks.size());
    std::fill(ends.begin() + ranks.rank(), ends.end(), std::ssize(own));
    ranks.reduce(std::span(ends), MPI_SUM);
    std::vector<T> all(ends.back());
    std::ranges::copy_backward(own, all.begin() + ends[ranks.rank()]);
    ranks.merge(std::as_writable_bytes(std::span(all)));
    return all;
}

}  // namespace

ClosedRegions::ClosedRegions(SolverGrid& grid, bool is_closed) : grid_(grid), is_whole_(is_closed) {
    if (is_closed) regions_.push_back({{}, grid.domain().partition.whole().count()});
    measure();
}

ClosedRegions::ClosedRegions(SolverGrid& grid) : grid_(grid) {
    const Communicator& ranks = grid.domain().ranks.all;
    const Box whole = grid.domain().partition.whole();
    std::vector<RowSegment> segments = conducting_segments(grid);
    const std::vector<RankPatch> own = join_into_patches(segments, whole);

    std::vector<RankPatch> patches = from_all_ranks(own, ranks);
    std::ranges::sort(patches, {}, &RankPatch::label);
    const auto patch_of = [&](Index label) {
        return std::ranges::lower_bound(patches, label, {}, &RankPatch::label) - patches.begin();
    };
    UnionFind sets(std::ssize(patches));
    for (const auto& [one, other] : from_all_ranks(contacts_of(grid, segments, own), ranks))
        sets.join(patch_of(one), patch_of(other));

    std::vector<Index> region_of(patches.size(), -1);
    for (Index i = 0; i < std::ssize(patches); ++i) {
        if (sets.find(i) == i) continue;
        patches[sets.find(i)].cells += patches[i].cells;
        patches[sets.find(i)].draining_cells += patches[i].draining_cells;
    }
    for (Index i = 0; i < std::ssize(patches); ++i) {
        if (sets.find(i) != i || patches[i].draining_cells > 0) continue;
        region_of[i] = std::ssize(regions_);
        regions_.push_back({position_in(whole, patches[i].label), patches[i].cells});
    }

    // A region of one cell has a diagonal of zero, so passes over the grid take it for a wall.
    is_whole_ = regions_.size() == 1 && regions_[0].cells > 1 &&
                grid.total(SolverGrid::sink, Reduction::sum) == 0;
    if (is_whole_) {
        measure();
        return;
    }
    for (RowSegment& segment : segments)
        segment.set = region_of[sets.find(patch_of(own[segment.set].label))];
    std::erase_if(segments, [](const RowSegment& segment) { return segment.set < 0; });
    segment_count_ = std::ssize(segments);
    if (segment_count_ > 0) segments_ = beside_cells(segments, grid.domain().workspace);
    measure();
}

void ClosedRegions::measure() {
    for (Region& region : regions_) region.volume = static_cast<double>(region.cells);
    if (!grid_.has(SolverGrid::volume)) return;
    const std::vector<double> volumes = totals(SolverGrid::volume, Reduction::sum);
    for (std::size_t i = 0; i < volumes.size(); ++i) regions_[i].volume = volumes[i];
}

std::vector<double> ClosedRegions::totals(SolverGrid::Array array, Reduction kind,
                                          bool by_volume) const {
    if (regions_.empty()) return {};
    if (is_whole_) return {grid_.total(array, kind, by_volume)};
    Workspace& workspace = grid_.domain().workspace;
    const auto add = [&](ExactSum* sums) {
        run_op(SumSegment{data_of<RowSegment>(segments_), grid_.layout(), grid_.data<double>(array),
                          by_volume ? grid_.data<double>(SolverGrid::volume) : nullptr, kind, sums},
               segment_count_, workspace, grid_.owned().size().x);
    };
    return exact_totals(grid_.domain().ranks.all, workspace, std::ssize(regions_), 1, add);
}

void ClosedRegions::remove_means(SolverGrid::Array array) const {
    const bool has_volumes = array == SolverGrid::residual;
    std::vector<double> means = totals(array, Reduction::sum, !has_volumes);
    for (std::size_t i = 0; i < means.size(); ++i) means[i] /= regions_[i].volume;
    auto* values = grid_.data<double>(array);
    const double* weights = has_volumes ? grid_.data<double>(SolverGrid::volume) : nullptr;
    if (is_whole_)
        grid_.run(Adjust{values, grid_.data(SolverGrid::diagonal), -means[0], false, weights});
    if (segment_count_ == 0) return;
    Workspace& workspace = grid_.domain().workspace;
    const Pool::Block block = beside_cells(means, workspace);
    run_op(LowerSegment{data_of<RowSegment>(segments_), grid_.layout(), data_of<double>(block),
                        weights, values},
           segment_count_, workspace, grid_.owned().size().x);
    workspace.stream().wait();
}

}  // namespace halogen::detail
