#pragma once

#include <functional>

#include <halogen/fields/memory/workspace.hpp>
#include <halogen/fields/points/marks.hpp>

namespace halogen::detail {

using MarkVisitor = std::function<void(Coord cell, Mark mark)>;

/// The memory behind Marks.
class MarkTable {
public:
    MarkTable() = default;
    /// `list` shows each mark, in the order in which those of a cell apply, and is called thrice.
    /// Segments are aligned with `aligned_x`.
    MarkTable(const std::function<void(const MarkVisitor&)>& list, int aligned_x,
              Workspace& workspace);

    /// Without their values.
    const Marks& marks() const { return marks_; }

private:
    void cover(const Box& cell);

    Marks marks_;
    Pool::Block rows_, starts_, list_, runs_;
};

/// A mark for each component of a field at a cell whose values begin at `place`.
void mark_cell(const MarkVisitor& visit, Coord cell, const FieldInfo& info, int field, int stage,
               bool adds, Index place);

}  // namespace halogen::detail
