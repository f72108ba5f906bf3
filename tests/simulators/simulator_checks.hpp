#pragma once

// What a Simulator does for a program, on either back end. These are compiled as a model's source.

#include <halogen/simulators/options.hpp>

namespace test {

void expect_sine_mode_to_decay(halogen::Backend backend);
void expect_diagonal_shift(halogen::Backend backend);
void expect_exact_reductions(halogen::Backend backend);
void expect_reductions_of_functions(halogen::Backend backend);
void expect_boxes_to_be_read_and_written(halogen::Backend backend);
void expect_events_in_order(halogen::Backend backend);
void expect_clock_and_parameters(halogen::Backend backend);
void expect_one_rank_to_stop_all(halogen::Backend backend);
void expect_guard(halogen::Backend backend);
void expect_a_blown_up_dt_to_name_its_cell(halogen::Backend backend);
void expect_reads_to_be_checked(halogen::Backend backend);
void expect_copies_between_simulators(halogen::Backend backend);
void expect_half_to_convert_as_on_the_host(halogen::Backend backend);
void expect_samples(halogen::Backend backend);
void expect_ensemble(halogen::Backend backend);
void expect_bad_options_refused(halogen::Backend backend);
void expect_no_allocation_while_running(halogen::Backend backend);
void expect_more_than_2_to_the_31_cells(halogen::Backend backend);

}  // namespace test
