#pragma once

// Settles what to run, from the defaults, the flags, `configure` and a checkpoint.

#include <halogen/app/flags/command_line.hpp>
#include <halogen/app/report/console.hpp>
#include <halogen/io/restart/found_checkpoint.hpp>

namespace halogen::detail {

struct Resolved {
    Request request;
    std::string command;
    GivenFlags saved;  ///< What this job's checkpoints keep of its flags and of earlier jobs'.
    /// Its header has the settings to continue with, but for a new dt.
    std::optional<FoundCheckpoint> checkpoint{};
    RunRecord saved_record{};  ///< As that header was before.
    /// "--alpha 0.1", for each flag that overrides the checkpoint.
    std::vector<std::string> overrides{};
};

/// Collective. Throws InputError if the ranks were given different flags, where that matters.
void require_same_flags(const Communicator& ranks, const Program& program,
                        const std::vector<Flag>& flags, const GivenFlags& given);

/// Collective. `request` is the program's defaults with the flags applied. Throws InputError.
Resolved resolve(const Communicator& ranks, const Program& program, const std::vector<Flag>& flags,
                 const CommandLine& line, const Request& request, Console& console);

}  // namespace halogen::detail
