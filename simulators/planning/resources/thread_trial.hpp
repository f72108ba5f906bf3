#pragma once

#include <shared_mutex>
#include <vector>

#include <pthread.h>

namespace halogen::detail {

/// Finds out whether OpenMP could make a team, as it ends the process where it cannot. It starts
/// threads like OpenMP's, and holds them, so that the ranks of a node can try together.
class ThreadTrial {
public:
    explicit ThreadTrial(int wanted);
    ThreadTrial(const ThreadTrial&) = delete;
    ThreadTrial& operator=(const ThreadTrial&) = delete;
    ~ThreadTrial() { release(); }

    /// The largest team that can be had, up to the wanted one.
    int possible() const { return possible_; }

    /// Hands the room to OpenMP, before a grid can take it.
    void start_team(int threads);

private:
    void release();

    std::shared_mutex gate_;
    std::vector<pthread_t> held_;
    int possible_;
};

}  // namespace halogen::detail
