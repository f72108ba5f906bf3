#pragma once

#include <halogen/simulators/options.hpp>

namespace test {

void expect_exact_landings(halogen::Backend backend);
void expect_a_gentle_start_without_limits(halogen::Backend backend);
void expect_no_sliver(halogen::Backend backend);
void expect_bad_limits_to_be_named(halogen::Backend backend);
void expect_bounded_parameters(halogen::Backend backend);

}  // namespace test
