#pragma once

#include <string>

#include <halogen/app/report/renamed_flags.hpp>
#include <halogen/comm/mpi/communicator.hpp>

namespace halogen::detail {

enum ExitStatus { exit_done, exit_failed, exit_bad_input, exit_stopped_early };

/// Ends a job after an exception on any of its ranks, with one message.
class FailureHandler {
public:
    /// Collective.
    FailureHandler(MPI_Comm ranks, std::string program, RenamedFlags renamed = {});

    /// Call it in a catch block, before any destructor that communicates. If all ranks come with
    /// the same error, it returns their exit status. Otherwise it aborts the job within seconds.
    int handle_current_exception() const;

private:
    bool all_arrive() const;
    bool is_lowest_to_fail() const;
    void print(const std::string& message) const;

    Communicator ranks_;  ///< A duplicate, since a rank that has not failed may be using any other.
    std::string program_;
    RenamedFlags renamed_;
};

}  // namespace halogen::detail
