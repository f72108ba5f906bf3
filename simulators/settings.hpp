#pragma once

// The settings that a run was started with. Checkpoints keep them in their notes, so that a restart
// can tell a setting that the user has edited from one that the run itself has changed.

#include <functional>
#include <map>
#include <string>
#include <type_traits>

#include <halogen/core/model/run_record.hpp>
#include <halogen/simulators/model/model_instance.hpp>

namespace halogen::detail {

class Simulation;

struct Setting {
    std::string value;
    bool is_chosen = false;  ///< False if the value is a default.
};

/// By the names "spacing", "origin", "edges", "dt", "boundary", "seed", "parameter.NAME" and
/// "table.INDEX". A table's value is its size and checksum.
using Settings = std::map<std::string, Setting>;

Settings settings_of(const RunRecord& record);

/// One line for each setting, and the inverse.
std::string settings_text(const Settings& settings);
Settings settings_from_text(const std::string& text);

/// A setting's name as a message has it: "dt", "alpha" or "table 0".
std::string setting_label(std::string name);

/// The note in which `note_settings` keeps them.
inline constexpr const char* settings_note = "settings";

/// Notes what a new simulator was made with. `given` is its model before `prepare`.
void note_settings(Simulation& simulation, const ModelInstance& given,
                   const std::function<bool(const Parameter&)>& is_default);
/// The defaults are those of the model at `defaults`, if that is not null.
void note_settings(Simulation& simulation, const ModelInstance& given, const void* defaults);

template <class Model>
void note_settings(Simulation& simulation, const ModelInstance& given) {
    if constexpr (std::is_default_constructible_v<Model>) {
        const Model defaults = Model();
        note_settings(simulation, given, &defaults);
    } else {
        note_settings(simulation, given, static_cast<const void*>(nullptr));
    }
}

}  // namespace halogen::detail
