#pragma once

#include <halogen/simulators/describe.hpp>

#include "simulators/zoo.hpp"

namespace test {

template <class... Models>
Zoo instances(const Models&... models) {
    return {halogen::detail::ModelInstance(halogen::detail::model_type(models), &models)...};
}

}  // namespace test
