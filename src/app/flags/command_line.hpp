#pragma once

#include <halogen/app/flags/flags.hpp>

namespace halogen::detail {

struct CommandLine {
    std::string name;  ///< Of the program.
    std::string text;  ///< As a shell would take it.
    GivenFlags given;  ///< With those of --config.
    /// What --help or --version prints; the program then does nothing else.
    std::string answer;
};

/// The last part of argv[0].
std::string program_name(int argc, char** argv);

/// Checks the flags' names, not their values. Throws InputError.
CommandLine read_command_line(int argc, char** argv, const std::vector<Flag>& flags,
                              const std::string& description);

}  // namespace halogen::detail
