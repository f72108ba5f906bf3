#pragma once

#include <halogen/core/model/run_record.hpp>

namespace halogen::detail {

/// A model's monitors at one step. It has no values before the first measurement.
struct Measured {
    Index step = -1;
    std::vector<Parameter> values{};  ///< By column.
    std::string text{};               ///< "energy 1.5, peak 3"
};

}  // namespace halogen::detail
