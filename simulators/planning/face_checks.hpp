#pragma once

// Whether boundaries and a grid suit a model. Each throws InputError.

#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

void check_boundaries(const ModelType& type, const Boundaries& boundaries);
void check_geometry(const ModelType& type, const Geometry& geometry, const Boundaries& boundaries);

}  // namespace halogen::detail
