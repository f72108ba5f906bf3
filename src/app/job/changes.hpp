#pragma once

// Compares a job with the checkpoint that it continues, and applies or refuses each difference.
//
// Each setting has three values: what this job asks for, what the last job asked for, and what the
// checkpoint holds. If the first two agree, the user has changed nothing, and the checkpoint's
// value stays, since steering or an event may have set it. Otherwise this job's value is a change.

#include <halogen/app/flags/resolve.hpp>
#include <halogen/simulators/settings.hpp>

namespace halogen::detail {

/// The settings that members share. It checks nothing, since a request need not be valid before
/// `configure`.
Settings grid_settings(const Request& request);

/// The note that keeps what a job asked for.
inline constexpr const char* program_settings_note = "program_settings";

/// Empty if there is no such note.
std::string note_in(const Notes& notes, const std::string& name);

/// What a job asks for, from its request before and after `configure`. It adds "size", "forcing",
/// "forcing-every", "forcing-dt" and "flag.NAME" to the names of Settings. A setting counts as
/// chosen if `configure` has set it.
Settings asked_settings(const Program& program, const Request& unconfigured,
                        const Request& request);

/// Collective. Gives the request the checkpoint's value for each setting that is unchanged, and
/// lists the others in `resolved`. `retyped` has the flags that differ from the checkpoint's.
/// Throws InputError for a change that the saved cells cannot follow.
void merge_with_checkpoint(const Communicator& ranks, const Program& program,
                           const std::vector<Flag>& flags, const GivenFlags& retyped,
                           Settings asked, Resolved& resolved, Console& console);

/// What `load` has noted of a field's first values.
struct LoadedInput {
    std::uint64_t checksum = 0;
    std::string source;
};
std::optional<LoadedInput> loaded_input(const Notes& notes, const std::string& field);

/// Collective. Whether rank 0 finds no such file.
bool is_missing(const Communicator& ranks, const FieldSource& input);

/// Collective. Throws InputError unless each --init file has the values that the run began with.
void require_same_init(Simulation& simulation, const Request& request,
                       const FoundCheckpoint& checkpoint);

}  // namespace halogen::detail
