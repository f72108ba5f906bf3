#pragma once

// Boxes of a simulation as a user's vectors of structs or numbers. All are collective.

#include <halogen/simulators/simulation.hpp>

namespace halogen::detail {

/// Fills `cells`, which are the model's structs, x fastest. Scratch fields are left as they are.
void gather_cells(Simulation& simulation, const Box& box, void* cells);
void scatter_cells(Simulation& simulation, const Box& box, const void* cells);

/// `box`, checked as by checked_box. Throws InputError unless it takes `given` values.
Box box_for_values(const Simulation& simulation, const Box& box, int per_cell, std::size_t given);

}  // namespace halogen::detail
