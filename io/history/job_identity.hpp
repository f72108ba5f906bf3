#pragma once

// A run is carried out by one job, or by several that each continue a checkpoint. Two jobs that
// continue the same checkpoint make two histories of the run.

#include <halogen/fields/recorder.hpp>
#include <halogen/io/format/file_header.hpp>

namespace halogen::detail {

/// What a folder needs to know of the job that writes into it.
struct JobIdentity {
    /// Collective. Gives the run its identity if it has none.
    explicit JobIdentity(RunView view);

    std::string run, job, parent_job;  ///< As in History, like the next two.
    Index restart_step;
    std::set<std::string> inputs;
    std::vector<std::string> fields;
};

/// Collective. What a simulator that continues that checkpoint takes over.
History resumed_history(const Communicator& ranks, const FileHeader& checkpoint);

/// Whether a simulator of this process has restored that run, or written for it.
bool is_run_of_this_process(const std::string& run);
/// A notebook has gone on to another cell, whose runs do not share folders with the earlier ones.
void forget_runs_of_this_process();

}  // namespace halogen::detail
