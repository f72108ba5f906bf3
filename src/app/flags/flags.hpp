#pragma once

#include <map>

#include <halogen/app/flags/flag_value.hpp>
#include <halogen/app/flags/request.hpp>

namespace halogen::detail {

/// How long a flag's value lasts, and who must agree on it. A checkpoint saves the first three.
enum class Scope {
    state,    ///< It sets a part of the state, which events and steering may change later.
    program,  ///< A host flag.
    run,      ///< It lasts from job to job.
    job,
    rank,  ///< It may differ between the ranks of a job.
};

struct Flag {
    std::string name;   ///< As it is typed in this program.
    std::string value;  ///< Its form, for --help; empty for a switch.
    std::string help;
    Scope scope;
    std::function<void(Request&, const FlagValue&)> set;
    std::string preset{};  ///< The default, for --help.
    bool repeatable = false;
    std::string group{};
    std::string alias{};
    /// In GivenFlags. A built-in flag's is the name that the manual has for it, so code that goes
    /// by that name never meets a program's own flag, whose key is `own_key(name)`.
    std::string key{};
};

/// The texts that were given for each flag, by its key.
using GivenFlags = std::map<std::string, std::vector<std::string>>;

/// The program's flags and the built-in ones, in the order of --help. Throws Error if two clash.
std::vector<Flag> flags_of(const Program& program);

/// Both, with their keys. A built-in flag whose name the program has taken is typed --halogen-NAME.
/// Throws Error if the program has a reserved name, or one name twice.
std::vector<Flag> joined_flags(std::vector<Flag> own, std::vector<Flag> built_in);

/// The key of a parameter or host flag.
std::string own_key(const std::string& name);

/// The name as in Flag: with '-' for each '_'.
std::string flag_name(std::string name);

/// `lower` with `upper` over it. Flags that say one thing in two ways, such as --steps and --until,
/// are replaced together.
GivenFlags overlaid(GivenFlags lower, const GivenFlags& upper);

/// Applying them again changes nothing. Throws InputError, naming the flag.
void apply_flags(const std::vector<Flag>& flags, const GivenFlags& given, Request& request);

/// What a program does if no flag is given. Throws InputError for a bad preset.
Request default_request(const Program& program, const std::vector<Flag>& flags);

/// Those whose scope is `widest` or comes before it.
GivenFlags flags_up_to(Scope widest, const std::vector<Flag>& flags, GivenFlags given);

/// As checkpoints hold them, one line for each value; and the inverse. A line has the plain name of
/// a program's own flag or a reserved one, and "halogen:NAME" for any other built-in flag.
std::string flags_text(const GivenFlags& given);
GivenFlags flags_from_text(const std::string& text);

}  // namespace halogen::detail
