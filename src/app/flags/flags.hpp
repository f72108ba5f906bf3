#pragma once

#include <map>

#include <halogen/app/flags/flag_value.hpp>
#include <halogen/app/flags/request.hpp>
#include <halogen/app/report/renamed_flags.hpp>

namespace halogen::detail {

/// How long a flag's value lasts, and who must agree on it. A checkpoint saves the first three.
enum class Scope {
    state,    ///< It sets a part of the state, which events and steering may change later.
    program,  ///< It sets a variable of the program, through Extras::flags.
    run,      ///< Later jobs of the run take it over.
    job,      ///< It holds for this job only.
    rank,     ///< It holds for this job only, and may differ between its ranks.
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
    /// Its name in GivenFlags: the manual's name for one of Halogen's, however it is typed in this
    /// program, and `own_key(name)` for one of the program's.
    std::string key{};
};

/// The texts that were given for each flag, by its key.
using GivenFlags = std::map<std::string, std::vector<std::string>>;

/// Halogen's flags for a model of so many dimensions, in the order of --help.
std::vector<Flag> built_in_flags(int dims);

/// The program's flags and then Halogen's, with their keys. A program's name wins, and Halogen's
/// flag is then typed --halogen-NAME. Throws Error if the program has one name twice.
std::vector<Flag> joined_flags(std::vector<Flag> own, std::vector<Flag> built_in);

RenamedFlags renamed_flags(const std::vector<Flag>& flags);

/// All flags of a program, with the defaults that --help shows.
std::vector<Flag> flags_of(const Program& program, const Request& defaults);

/// The flag for a parameter or variable that has the value `preset`, or else a text. It sets
/// nothing.
Flag own_flag(const std::string& name, std::optional<Scalar> preset);

/// The present value of a program's variable.
std::string host_flag_text(const HostFlag& flag);

/// Puts media before cells, so that `initial` sees them. Throws InputError for an unknown field.
std::vector<FieldSource> media_first(std::vector<FieldSource> inputs, const Schema& schema);

/// The key of a parameter or host flag.
std::string own_key(const std::string& name);

/// The name as in Flag: with '-' for each '_'.
std::string flag_name(std::string name);

/// `lower` with `upper` over it. Flags that say one thing in two ways, such as --steps and --until,
/// are replaced together.
GivenFlags overlaid(GivenFlags lower, const GivenFlags& upper);

/// Calls each given flag's `set`. Throws InputError, naming the flag.
void set_flags(const std::vector<Flag>& flags, const GivenFlags& given, Request& request);

/// As `set_flags`, after dropping the defaults that the given flags replace. Applying them again
/// changes nothing.
void apply_flags(const std::vector<Flag>& flags, const GivenFlags& given, Request& request);

/// Those whose scope is `widest` or comes before it.
GivenFlags flags_up_to(Scope widest, const std::vector<Flag>& flags, GivenFlags given);

/// As checkpoints hold them: a line `own:NAME "VALUE"` or `halogen:NAME "VALUE"` for each value.
std::string flags_text(const GivenFlags& given);
/// The inverse. Older checkpoints have bare names, which mean what they do on the command line.
GivenFlags flags_from_text(const std::string& text, const std::vector<Flag>& flags);

}  // namespace halogen::detail
