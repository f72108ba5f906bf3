#include <cstring>

#include <halogen/core/error.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/fields/points/receiver.hpp>

namespace halogen::detail {
namespace {

bool is_cut(const Partition& partition, const Box& box) {
    for (int axis = 0; axis < 3 && !box.empty(); ++axis)
        if (*std::ranges::upper_bound(partition.cuts(axis), box.low[axis]) < box.high[axis])
            return true;
    return false;
}

}  // namespace

Receiver::Receiver(int field, PointWeights weights, FieldSet& set, bool marked, Index place)
    : set_(set),
      info_(set.schema().fields[field]),
      field_(field),
      stage_(marked ? set.marked_stage(field) : -1),
      weights_(std::move(weights)),
      place_(place),
      cells_(set.owned()) {
    const Box owned = set.owned();
    const Index terms = weights_.table().terms();
    std::vector<std::uint32_t> results, copies;  // The points that are summed here come first.
    std::vector<Coord> copied_cells;
    for (std::uint32_t point = 0; point < weights_.points(); ++point) {
        const Box box = weights_.bounds(point);
        const bool divided = is_cut(set.domain().partition, box);
        const Index first = divided ? weights_.points() + std::ssize(divided_) * terms : point;
        if (divided) divided_.push_back(point);
        if (intersect(box, owned).empty()) continue;
        if (terms > 1 && !divided) results.push_back(point);
        weights_.for_each_term(point, [&](int term, Coord cell) {
            if (!owned.contains(cell)) return;
            cells_.add(cell);
            if (terms > 1 && !divided) return;
            copies.push_back(static_cast<std::uint32_t>(first + term));
            copied_cells.push_back(cell);
        });
    }
    cells_.number_cells();

    op_.sums = std::ssize(results);
    op_.copies = std::ssize(copies);
    const bool on_host = set.domain().workspace.space() == Space::host;
    op_.sum_stride = on_host ? terms : 1;
    op_.term_stride = on_host ? 1 : op_.sums;
    std::vector<std::uint32_t> summed(op_.sums * terms), copied;
    for (Index sum = 0; sum < op_.sums; ++sum)
        weights_.for_each_term(results[sum], [&](int term, Coord cell) {
            summed[sum * op_.sum_stride + term * op_.term_stride] = cells_.number_of(cell);
        });
    copied.reserve(copies.size());
    for (const Coord cell : copied_cells) copied.push_back(cells_.number_of(cell));
    results.insert(results.end(), copies.begin(), copies.end());

    Workspace& workspace = set.domain().workspace;
    op_.weights = weights_.table();
    if (op_.sums > 0) factors_ = beside_cells(weights_.factors(), workspace);
    op_.weights.factors = data_of<double>(factors_);
    op_.results = data_of<std::uint32_t>(results_ = beside_cells(results, workspace));
    op_.summed = data_of<std::uint32_t>(summed_ = beside_cells(summed, workspace));
    op_.copied = data_of<std::uint32_t>(copied_ = beside_cells(copied, workspace));
    op_.type = info_.stored_type();
    op_.size = size_of(op_.type);
    op_.components = info_.components;
    op_.row_bytes = result_bytes();
    list_cells();
}

// An output field is computed on a box around each batch of cells. A new batch starts when growing
// the box would cost more than another launch.
void Receiver::list_cells() {
    Workspace& workspace = set_.domain().workspace;
    const Index free_cells = workspace.space() == Space::host ? 16 : 4096;
    std::vector<Coord> positions;
    positions.reserve(cells_.size());
    cells_.for_each([&](Coord cell, std::uint32_t number) {
        positions.push_back(cell);
        if (batches_.empty() ||
            (info_.role == FieldRole::output &&
             bounding(batches_.back().box, cell_box(cell)).count() - batches_.back().box.count() >
                 free_cells))
            batches_.push_back({number, 0, {}});
        batches_.back().box = bounding(batches_.back().box, cell_box(cell));
        ++batches_.back().count;
    });
    positions_ = beside_cells(positions, workspace);
}

void Receiver::list_marks(const MarkVisitor& visit, const Box& stored) const {
    if (stage_ < 0) return;
    cells_.for_each([&](Coord cell, std::uint32_t number) {
        const Stack& stack = set_.stack();
        mark_cell(visit, marked_place(stack.within(cell), stack.member_at(cell), stored), info_,
                  field_, stage_, false, place_ + number * tap_bytes());
    });
}

void Receiver::gather(std::byte* row) const {
    set_.begin_read(field_);
    for (const Batch& batch : batches_)
        set_.visit(field_, batch.box, every_cell, [&](const FieldView& view, const Box& part) {
            run_op(Gather{data_of<Coord>(positions_) + batch.first, view, op_.size, part,
                          row + place_ + batch.first * tap_bytes()},
                   batch.count * info_.components, set_.domain().workspace);
        });
}

void Receiver::collect(const std::byte* values, std::span<const Index> rows, std::byte* out) const {
    if (op_.sums + op_.copies < result_bytes() / info_.cell_bytes())
        std::memset(out, 0, rows.size() * result_bytes());
    Collect op = op_;
    op.rows = rows.data();
    op.tapped = values + place_;
    op.out = out;
    run_op(op, std::ssize(rows) * (op.sums + op.copies) * op.components, set_.domain().workspace);
}

std::vector<std::byte> Receiver::finish(std::span<std::byte> results) const {
    set_.communicator().merge(results);
    const WeightTable table = weights_.table();
    const Index components = info_.components, row_bytes = weights_.points() * info_.cell_bytes();
    std::vector<std::byte> values;
    values.reserve(results.size() / result_bytes() * row_bytes);
    for (std::byte* row = results.data(); row != results.data() + results.size();
         row += result_bytes()) {
        for (Index i = 0; i < std::ssize(divided_) * components; ++i) {
            const Index point = divided_[i / components],
                        first = weights_.points() + i / components * table.terms();
            put_number(row, info_.type, point * components + i % components,
                       table.sum(point, [&](int term) {
                           return number_at(row, info_.type,
                                            (first + term) * components + i % components);
                       }));
        }
        weights_.add_constants(info_, row);
        values.insert(values.end(), row, row + row_bytes);
    }
    return values;
}

}  // namespace halogen::detail
