// What only the C++ of a Python model includes.

#include <halogen/core/model/axis_table.hpp>
#include <halogen/core/numerics/quotients.hpp>
#include <halogen/simulators/stepping/cpu/lanes/functions.hpp>
#include <halogen/simulators/stepping/cpu/lanes/runs.hpp>
