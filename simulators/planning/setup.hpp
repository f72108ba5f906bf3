#pragma once

// What follows from a model's type and the options alone, with nothing allocated.

#include <halogen/comm/halo/halo.hpp>
#include <halogen/core/model/run_record.hpp>
#include <halogen/simulators/model/model_type.hpp>
#include <halogen/simulators/planning/test_options.hpp>

namespace halogen::detail {

/// Each throws InputError.
Boundaries make_boundaries(const ModelType& type, std::string_view text);
void check_boundaries(const ModelType& type, const Boundaries& boundaries);
void check_dt(double dt);
Spacetime make_spacetime(const ModelType& type, const Options& options,
                         const Boundaries& boundaries);

/// The next depth worth trying below `depth`.
int shallower(int depth);

/// How a grid is shared out.
struct Decomposition {
    Partition partition;
    int reach = 1;      ///< Of one step, and at least 1.
    int max_depth = 1;  ///< The halos are as wide as so many steps reach.
    bool has_halos = false;
    bool loopback = false;

    Halo halo_of(int rank) const { return {partition, rank, loopback}; }
};

/// Throws InputError.
Decomposition decompose(const ModelType& type, const Geometry& geometry,
                        const Boundaries& boundaries, const TestOptions& options, int ranks,
                        int ranks_per_node = 1);

}  // namespace halogen::detail
