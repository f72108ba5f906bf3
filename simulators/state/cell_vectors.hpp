#pragma once

// Boxes of a model's fields as a user's vectors of structs or numbers. All are collective.

#include <halogen/core/geometry/geometry.hpp>
#include <halogen/fields/field_set.hpp>

namespace halogen::detail {

/// Fills `cells`, which are the model's structs, x fastest. Scratch fields are left as they are.
void gather_cells(FieldSet& fields, std::size_t cell_size, const Box& box, void* cells);
void scatter_cells(FieldSet& fields, std::size_t cell_size, const Box& box, const void* cells);

/// `box`, checked as by checked_box. Throws InputError unless it takes `given` values.
Box box_for_values(const Geometry& grid, const Box& box, int per_cell, std::size_t given);

}  // namespace halogen::detail
