#pragma once

// What a program may do to a simulator between its steps.

#include <halogen/simulators/options.hpp>

namespace test {

void expect_media_to_follow_parameters(halogen::Backend backend);
void expect_sources_to_start_now(halogen::Backend backend);
void expect_views_to_follow_the_cells(halogen::Backend backend);
void expect_events_to_be_removed(halogen::Backend backend);
void expect_events_to_go_on_after_an_exception(halogen::Backend backend);
void expect_short_runs_to_be_guarded(halogen::Backend backend);
void expect_a_previous_level_to_hold_dt(halogen::Backend backend);
void expect_ranks_to_agree(halogen::Backend backend);
void expect_calls_for_each_member(halogen::Backend backend);

}  // namespace test
