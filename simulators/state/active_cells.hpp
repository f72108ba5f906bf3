#pragma once

#include <halogen/simulators/state/model_fields.hpp>

namespace halogen::detail {

/// Collective. For each slice of cells across an axis, its work, in active cells. Empty for a model
/// without `active`.
std::vector<double> work_along(ModelFields& fields, const ModelType& type, int axis);

}  // namespace halogen::detail
