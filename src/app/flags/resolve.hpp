#pragma once

// Settles what to run, from the defaults, the input files, `configure`, the flags and a checkpoint.

#include <halogen/app/flags/command_line.hpp>
#include <halogen/app/report/console.hpp>
#include <halogen/io/restart/found_checkpoint.hpp>

namespace halogen::detail {

struct Resolved {
    Request request;
    Notes notes{};  ///< What this job's files say of how it was started.

    /// Its record has the boundaries and seed to continue with. The rest is as it was saved.
    std::optional<FoundCheckpoint> checkpoint{};
    std::vector<std::string> changes{};  ///< Such as "--alpha 0.1", for each that this job makes.
    bool changes_model =
        false;  ///< Whether one is to dt, a parameter, a table or a program's flag.
    std::optional<double> new_dt{};
};

/// Collective. Throws InputError if the ranks were given different flags, where that matters.
void require_same_flags(const Communicator& ranks, const Program& program,
                        const std::vector<Flag>& flags, const GivenFlags& given);

/// Collective. Throws InputError.
Resolved resolve(const Communicator& ranks, const Program& program, const std::vector<Flag>& flags,
                 const CommandLine& line, const Request& defaults, Console& console);

}  // namespace halogen::detail
