#pragma once

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// The bytes of host memory that this process may use, together with the rest of its job.
Index host_memory_limit();

}  // namespace halogen::detail
