#pragma once

namespace halogen {

/// How a GPU's halos reach MPI: through pinned memory, or as device pointers.
enum class Transport { automatic, staged, direct };

}  // namespace halogen
