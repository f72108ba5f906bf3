#pragma once

// All that is known of a run besides its fields. It is the same on every rank.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <halogen/core/geometry/boundary.hpp>
#include <halogen/core/geometry/clock.hpp>
#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/core/model/table.hpp>

namespace halogen::detail {

struct Parameter {
    std::string name;
    Scalar value;
};

/// Bytes that a checkpoint keeps for sources, traces and spectra.
using NamedArrays = std::map<std::string, TableBytes>;

/// What the next step depends on, and so what a restart needs.
struct RunRecord {
    Geometry geometry;
    Index step = 0;
    Clock clock;
    std::uint64_t seed = 0;
    Boundaries boundaries{};
    std::vector<Parameter> parameters{};
    std::map<std::string, double> values{};  ///< What events remember.
    std::vector<TableBytes> tables{};        ///< The model's, in member order.

    double time() const { return clock.time_at(step); }
};

/// What files say of how the run came about. A restart restores it.
struct History {
    std::string run;  ///< Tells this run's checkpoints from another's; empty before the first.
    Index restart_step = -1;                   ///< Of the checkpoint that was restored, if any.
    std::map<std::string, std::string> notes;  ///< Stored in every snapshot and checkpoint.
};

}  // namespace halogen::detail
