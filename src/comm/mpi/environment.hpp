#pragma once

namespace halogen {

/// Starts MPI unless the program has done so, and ends only what it started. A program started
/// without `mpirun` is one rank.
class Environment {
public:
    Environment(int& argc, char**& argv);
    ~Environment();
    Environment(const Environment&) = delete;
    Environment& operator=(const Environment&) = delete;

private:
    bool started_ = false;
};

}  // namespace halogen
