#pragma once

// What follows from a model's type and the options alone, with nothing allocated.

#include <halogen/comm/halo/halo.hpp>
#include <halogen/core/model/run_record.hpp>
#include <halogen/simulators/model/model_type.hpp>
#include <halogen/simulators/planning/engine_options.hpp>

namespace halogen::detail {

/// Reads the option `boundary`. Throws InputError for faces that do not suit the model, or that
/// leave its function `boundary` unused without the item `no-model`.
Boundaries make_boundaries(const ModelType& type, std::string_view text);
/// The same without the checks, for a model that has a function `boundary` or not.
Boundaries parse_boundary_option(std::string_view text, int dims, bool has_function);
/// An option from which make_boundaries gives these back, such as those of a checkpoint.
std::string boundary_option(const ModelType& type, const Boundaries& boundaries);
/// The option `before`, with the faces changed that `faces` names. Throws InputError for bad text.
std::string changed_boundary(const ModelType& type, std::string_view before,
                             std::string_view faces);

// Each throws InputError.
void check_dt(double dt);
/// A stretched axis begins at its first edge, so its origin must be that, or 0 for none.
void check_origin(Point origin, const Edges& edges);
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
};

/// Throws InputError.
Decomposition decompose(const ModelType& type, const Geometry& geometry,
                        const Boundaries& boundaries, const EngineOptions& options, int ranks,
                        int ranks_per_node = 1);

}  // namespace halogen::detail
