#pragma once

// What mpirun, srun and their kin tell a process through its environment.

#include <initializer_list>

namespace halogen::detail {

/// The value of the first of these variables that is set.
int from_launcher(std::initializer_list<const char*> names, int otherwise);

/// Throws InputError if a launcher has started this process as one of several, but MPI has not
/// joined it to the others. Each would then run the whole grid, into the same files.
void check_launcher();

}  // namespace halogen::detail
