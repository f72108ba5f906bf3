#pragma once

#include <halogen/simulators/planning/engine_options.hpp>
