#pragma once

// All that a model and its program need. It is included as <halogen/halogen.hpp>.

#include <halogen/app/run.hpp>
#include <halogen/comm/environment.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/math.hpp>
#include <halogen/io/checkpoints.hpp>
#include <halogen/io/images.hpp>
#include <halogen/io/load.hpp>
#include <halogen/io/output_buffer.hpp>
#include <halogen/io/probes.hpp>
#include <halogen/io/restart.hpp>
#include <halogen/io/snapshots.hpp>
#include <halogen/simulators/simulator.hpp>
