#pragma once

#include <halogen/simulators/options.hpp>

namespace test {

void expect_assignments(halogen::Backend backend);
void expect_reductions_of_parts(halogen::Backend backend);
void expect_monitors_to_be_right(halogen::Backend backend);
void expect_averages(halogen::Backend backend);

}  // namespace test
