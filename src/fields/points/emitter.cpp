#include <numeric>

#include <halogen/fields/domain.hpp>
#include <halogen/fields/points/emitter.hpp>

namespace halogen::detail {

template <class Visit>
void Emitter::for_each_image(Coord cell, Visit visit) const {
    const int member = stack_.member_at(cell);
    if (!members_.contains(member)) return;
    cell = stack_.within(cell);
    Coord apart{endless, endless, endless};
    for (int axis = 0; axis < 3; ++axis) {
        if (periods_[axis] == 0) continue;
        apart[axis] = periods_[axis];
        cell[axis] = stored_.low[axis] + wrap(cell[axis] - stored_.low[axis], periods_[axis]);
    }
    if (!stored_.contains(cell)) return;
    for (Index z = cell.z; z < stored_.high.z; z += apart.z)
        for (Index y = cell.y; y < stored_.high.y; y += apart.y)
            for (Index x = cell.x; x < stored_.high.x; x += apart.x)
                visit(marked_place({static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)},
                                   member, stored_));
}

Emitter::Emitter(const Source& source, const RunRecord& run, FieldSet& set, const Box& stored,
                 Index place)
    : workspace_(set.domain().workspace),
      info_(set.schema().fields[source.field]),
      field_(source.field),
      stage_(set.marked_stage(source.field)),
      stack_(set.stack()),
      members_(stack_.members_in(set.owned())),
      stored_(stored),
      place_(place),
      first_step_(source.first_step()) {
    for (int axis = 0; axis < 3; ++axis)
        periods_[axis] = set.domain().partition.periodic(axis) ? run.geometry.size[axis] : 0;
    const PointWeights weights(run, info_, source.points, source.options.interpolation,
                               "source point", source.point_members());
    Box bounds;
    for (Index point = 0; point < weights.points(); ++point)
        bounds = bounding(bounds, weights.bounds(point));
    const auto for_each_term = [&](auto visit) {
        for (Index point = 0; point < weights.points(); ++point)
            weights.for_each_term(point, [&](int term, Coord cell) {
                bool is_stored = false;
                for_each_image(cell, [&](Coord /*image*/) { is_stored = true; });
                if (is_stored)
                    visit(static_cast<std::uint32_t>(point * weights.table().terms() + term), cell);
            });
    };
    cells_ = CellSet(bounds);
    for_each_term([&](std::uint32_t /*term*/, Coord cell) { cells_.add(cell); });
    cells_.number_cells();
    if (cells_.size() == 0) return;

    std::vector<std::uint32_t> starts(cells_.size() + 1);
    for_each_term(
        [&](std::uint32_t /*term*/, Coord cell) { ++starts[cells_.number_of(cell) + 1]; });
    std::vector<std::uint32_t> terms(std::accumulate(starts.begin(), starts.end(), std::size_t{0}));
    // A counting sort. Entry i + 1 is the cursor of cell i, and so ends as the start of i + 1.
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for_each_term([&](std::uint32_t term, Coord cell) {
        terms[starts[cells_.number_of(cell) + 1]++] = term;
    });

    op_.weights = weights.table();
    op_.weights.factors = data_of<double>(factors_ = beside_cells(weights.factors(), workspace_));
    op_.starts = data_of<std::uint32_t>(starts_ = beside_cells(starts, workspace_));
    op_.terms = data_of<std::uint32_t>(terms_ = beside_cells(terms, workspace_));
    // The host reads the source's own samples, since the source outlives its emitter.
    if (workspace_.space() == Space::device)
        samples_ = workspace_.beside_cells(source.samples.bytes());
    op_.samples = samples_.data() != nullptr ? data_of<std::byte>(samples_) : source.samples.data();
    op_.type = info_.type;
    op_.components = info_.components;
    op_.points = weights.points();
    op_.cells = cells_.size();
    op_.sample_rows = steps_of(source, set.schema()).second - first_step_;
}

void Emitter::list_marks(const MarkVisitor& visit) const {
    cells_.for_each([&](Coord cell, std::uint32_t number) {
        for_each_image(cell, [&](Coord image) {
            mark_cell(visit, image, info_, field_, stage_, true,
                      place_ + number * info_.cell_bytes());
        });
    });
}

void Emitter::spread(Index step, Index steps, std::byte* rows, Index row_bytes) const {
    Emission op = op_;
    op.first_row = step - first_step_;
    op.out = rows + place_;
    op.row_bytes = row_bytes;
    run_op(op, steps * op.cells * op.components, workspace_);
}

}  // namespace halogen::detail
