#pragma once

#include <halogen/simulators/options.hpp>

namespace test {

void expect_random_problems_to_be_solved(halogen::Backend backend, bool mixed);
void expect_few_iterations(halogen::Backend backend);
void expect_few_iterations_on_uneven_grids(halogen::Backend backend);
void expect_a_ripple_on_an_offset_to_decay(halogen::Backend backend);
void expect_heads_between_walls(halogen::Backend backend);
void expect_a_tiny_source_to_be_solved(halogen::Backend backend);
void expect_closed_regions_to_need_balance(halogen::Backend backend);
void expect_changes_to_be_followed(halogen::Backend backend);
void expect_solver_refusals(halogen::Backend backend);

}  // namespace test
