#pragma once

// Where processes may run. A CPU is a hardware thread, by the system's number; a core has several.

#include <vector>

namespace halogen::detail {

/// For each CPU of the node, how many ranks may run on it.
using CpuUsers = std::vector<int>;

struct Bindings {
    CpuUsers own, launcher;    ///< 1 or 0 for each CPU.
    std::vector<int> core_of;  ///< For each CPU, the first one of its core.

    /// The cores that have a CPU in use.
    int count_cores(const CpuUsers& users) const;
};

/// Those of this thread and of the process that started this one. Throws Error.
Bindings read_bindings();

}  // namespace halogen::detail
