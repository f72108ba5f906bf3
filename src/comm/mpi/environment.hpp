#pragma once

#include <mpi.h>

namespace halogen {

/// Starts MPI unless the program has done so, and ends only what it started. A program started
/// without `mpirun` is one rank.
class Environment {
public:
    /// `threads` is the level to ask for. Below MPI_THREAD_MULTIPLE, a run waits for each file.
    /// Throws InputError if it is none of MPI's four.
    Environment(int& argc, char**& argv, int threads = MPI_THREAD_MULTIPLE);
    ~Environment();
    Environment(const Environment&) = delete;
    Environment& operator=(const Environment&) = delete;

private:
    bool started_ = false;
};

}  // namespace halogen
