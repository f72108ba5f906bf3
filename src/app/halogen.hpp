#pragma once

// All that a model and its program need. It is included as <halogen/halogen.hpp>.

#include <halogen/app/job/restart.hpp>
#include <halogen/app/run.hpp>
#include <halogen/comm/mpi/environment.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/model/lattice.hpp>
#include <halogen/core/numerics/half.hpp>
#include <halogen/core/numerics/math.hpp>
#include <halogen/core/numerics/stencil_weights.hpp>
#include <halogen/io/input/load.hpp>
#include <halogen/io/recorders/averages.hpp>
#include <halogen/io/recorders/checkpoints.hpp>
#include <halogen/io/recorders/images.hpp>
#include <halogen/io/recorders/probes.hpp>
#include <halogen/io/recorders/snapshots.hpp>
#include <halogen/io/recorders/spectra.hpp>
#include <halogen/io/recorders/tracers.hpp>
#include <halogen/io/writer/output_buffer.hpp>
#include <halogen/simulators/simulator.hpp>
#include <halogen/solvers/poisson.hpp>
