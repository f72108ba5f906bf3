#pragma once

// Points and saved states through a Simulator, on either back end.

#include <halogen/simulators/options.hpp>

namespace test {

void expect_points_to_interpolate(halogen::Backend backend);
void expect_record_to_be_the_transpose_of_inject(halogen::Backend backend);
void expect_sources_to_be_replaced(halogen::Backend backend);
void expect_bad_points_refused(halogen::Backend backend);
void expect_many_points(halogen::Backend backend);
void expect_states_to_come_back(halogen::Backend backend);
void expect_levels_to_be_reached(halogen::Backend backend);
void expect_spectra(halogen::Backend backend);

}  // namespace test
