#pragma once

#include <halogen/fields/field_set.hpp>
#include <halogen/fields/points/cell_set.hpp>
#include <halogen/fields/points/mark_table.hpp>
#include <halogen/fields/points/point_ops.hpp>
#include <halogen/fields/points/source.hpp>

namespace halogen::detail {

/// A source on one rank. It also adds to cells in the halos, since the rank computes those too.
class Emitter {
public:
    /// `stored` is the box that the rank's arrays hold of each member. Its values begin at `place`
    /// in a step's row.
    Emitter(const Source& source, const RunRecord& run, FieldSet& set, const Box& stored,
            Index place);

    /// The bytes that it needs in a step's row.
    Index bytes() const { return cells_.size() * info_.cell_bytes(); }
    void list_marks(const MarkVisitor& visit) const;
    /// Fills the rows of so many steps from `step` on.
    void spread(Index step, Index steps, std::byte* rows, Index row_bytes) const;

private:
    /// Calls `visit` with the marked_place of each copy that the rank stores of a cell of the
    /// stack.
    template <class Visit>
    void for_each_image(Coord cell, Visit visit) const;

    Workspace& workspace_;
    FieldInfo info_;
    int field_, stage_;
    Stack stack_;
    MemberRange members_;  ///< This rank's.
    Box stored_;
    Coord periods_;  ///< 0 along an axis that is not periodic.
    Index place_, first_step_;
    CellSet cells_;
    Emission op_{};
    Pool::Block factors_, starts_, terms_, samples_;
};

}  // namespace halogen::detail
