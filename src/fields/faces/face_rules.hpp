#pragma once

#include <span>

#include <halogen/core/geometry/boundary.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/storage/copy/field_view.hpp>

namespace halogen::detail {

/// What one face does to one number of a cell.
struct NumberRule {
    int field, component, face;
    Boundary rule;
    std::vector<GhostRule> ghosts;  ///< By depth. None if the model's function makes them.
    /// If the rule sets the outermost cells, these are they. Otherwise it is empty.
    Box held;

    /// Adds the copies that fill those ghosts of `number`, on an axis of so many cells.
    void add_ghost_copies(const FieldView& number, const Box& box, int size,
                          std::vector<StridedCopy>& copies) const;
    /// The fill that sets some of the `held` cells.
    StridedCopy holding(const FieldView& number, const Box& cells) const;
};

/// For each face that is not periodic, the rules of the numbers of `fields`, in their order.
using FaceRules = std::array<std::vector<NumberRule>, 6>;

/// For `radius` slices of ghosts, which the grid must exceed where a face is not plain.
FaceRules face_rules(const Boundaries& boundaries, const Geometry& grid,
                     std::span<const FieldInfo> fields, int radius);

/// Whether a `value` sets some of that field's cells.
bool is_held(const Boundaries& boundaries, const FieldInfo& field);

}  // namespace halogen::detail
