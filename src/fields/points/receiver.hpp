#pragma once

#include <halogen/fields/field_set.hpp>
#include <halogen/fields/points/cell_set.hpp>
#include <halogen/fields/points/mark_table.hpp>
#include <halogen/fields/points/point_ops.hpp>

namespace halogen::detail {

/// One field at some points, on one rank. It taps the cells that the rank owns. A point with all of
/// its cells on one rank is summed there. The others' cells travel as they are and are summed on
/// the host, in the same order, so the cuts change no bit.
class Receiver {
public:
    /// Its values begin at `place` in a step's row. With `marked`, kernels tap them.
    Receiver(int field, PointWeights weights, FieldSet& set, bool marked, Index place);

    /// The bytes that it needs in a step's row.
    Index bytes() const { return cells_.size() * tap_bytes(); }
    /// The same on all ranks: what `collect` writes for a step.
    Index result_bytes() const {
        return (weights_.points() + std::ssize(divided_) * weights_.table().terms()) *
               info_.cell_bytes();
    }

    /// `stored` is as for marked_place.
    void list_marks(const MarkVisitor& visit, const Box& stored) const;
    /// Collective. Taps the cells as they now are.
    void gather(std::byte* row) const;
    /// Writes this rank's part of the results for the steps whose rows are so far into `values`.
    /// The device must be able to reach `rows` and `out`.
    void collect(const std::byte* values, std::span<const Index> rows, std::byte* out) const;
    /// Collective. Merges all ranks' parts in `results`, and returns the values as (step, point,
    /// component).
    std::vector<std::byte> finish(std::span<std::byte> results) const;

private:
    /// Cells that follow each other, and a box around them.
    struct Batch {
        Index first, count;
        Box box;
    };

    Index tap_bytes() const { return Index{size_of(info_.stored_type())} * info_.components; }
    void list_cells();

    FieldSet& set_;
    FieldInfo info_;
    int field_, stage_;
    PointWeights weights_;
    Index place_;
    std::vector<std::uint32_t> divided_;  ///< The points with cells on several ranks.
    CellSet cells_;
    std::vector<Batch> batches_;
    Collect op_{};
    Pool::Block positions_, factors_, results_, summed_, copied_;
};

}  // namespace halogen::detail
