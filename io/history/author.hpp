#pragma once

// Who writes into a folder. A run may be continued by many jobs, and two of them that start from
// one checkpoint make two histories. The notes of a file tell which one it is of.

#include <array>
#include <limits>
#include <string>
#include <vector>

#include <halogen/fields/recorder.hpp>
#include <halogen/io/format/file_header.hpp>
#include <halogen/io/history/job_identity.hpp>

namespace halogen::detail {

/// Later than any step.
inline constexpr Index no_end = std::numeric_limits<Index>::max();

/// The notes that list, as lines "step N: ...", where a history may have taken its own course.
inline constexpr std::array branching_notes{"changes", "restarts"};

/// One simulator's part of a run: from the start or a restart, up to the next restart.
struct Author {
    /// Collective. Gives the run its identity if it has none.
    explicit Author(RunView view);

    bool is_writing(RunView view) const;
    /// The last step at which a file of this run that has these notes has the same past; `no_end`
    /// if they never part.
    Index parts_from(const Notes& notes) const;

    History history;
    std::string job;  ///< Tells it from the run's other authors.
    std::vector<std::string> fields;
};

/// Notes that the history may take a new course from its restart on. `run` needs no such note, as
/// it lists all that it changes.
void note_possible_branch(History& history);

/// Whether a simulator of this process has restored that run, or written for it.
bool is_run_of_this_process(const std::string& run);

}  // namespace halogen::detail
