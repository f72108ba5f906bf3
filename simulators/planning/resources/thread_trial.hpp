#pragma once

#include <shared_mutex>
#include <vector>

#include <pthread.h>

namespace halogen::detail {

/// OpenMP ends the process if it cannot start a team. This finds out beforehand, by starting
/// threads with the same stacks. It keeps them alive, so that the ranks of a node meet their limits
/// together.
class ThreadTrial {
public:
    explicit ThreadTrial(int wanted);
    ThreadTrial(const ThreadTrial&) = delete;
    ThreadTrial& operator=(const ThreadTrial&) = delete;
    ~ThreadTrial() { release(); }

    /// The largest team that can be had, up to the wanted one.
    int possible() const { return possible_; }

    /// Replaces its threads by OpenMP's, before a grid can take their address space.
    void start_team(int threads);

private:
    void release();

    std::shared_mutex gate_;
    std::vector<pthread_t> held_;
    int possible_;
};

}  // namespace halogen::detail
