#include <fmt/format.h>

#include <halogen/app/job/changes.hpp>
#include <halogen/app/job/restart.hpp>
#include <halogen/core/error.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/io/history/job_identity.hpp>
#include <halogen/io/restart/checkpoint_reader.hpp>
#include <halogen/simulators/loop/event_loop.hpp>
#include <halogen/simulators/settings.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen {
namespace detail {
namespace {

/// What the program has asked of a simulator: what it was made with, and what has been set on it
/// before its first step.
Settings asked_of(Simulation& simulation) {
    const History& history = simulation.history();
    Settings asked = settings_from_text(note_in(history.notes, settings_note));
    if (simulation.step() > 0 || history.restart_step >= 0) return asked;
    for (const auto& [name, now] : settings_of(simulation.record())) {
        const bool can_be_set = name == "dt" || name == "seed" || name.starts_with("parameter.");
        if (can_be_set && asked.contains(name) && asked[name].value != now.value)
            asked[name] = {now.value, true};
    }
    return asked;
}

/// Throws InputError for a setting that the user has edited since the checkpoint's run began.
void require_same_settings(const Settings& asked, const FoundCheckpoint& found, bool speaks) {
    const Settings first = settings_from_text(note_in(found.header.notes, settings_note));
    for (const auto& [name, saved] : settings_of(found.header.record)) {
        const auto now = asked.find(name), then = first.find(name);
        if (now == asked.end() || now->second.value == saved.value) continue;
        const auto& [value, is_chosen] = now->second;
        const std::string label = setting_label(name);
        if (then != first.end()) {
            if (then->second.value == value) continue;
            // A default that differs from the first job's default has been edited.
            const bool is_edited =
                is_chosen || (name.starts_with("parameter.") && !then->second.is_chosen);
            if (is_edited)
                throw InputError(fmt::format(
                    "{} continues a run that began with {} = {}, but this simulator has {}: give "
                    "it the run's value, and change that after the restart if need be, or start "
                    "afresh in another folder",
                    found.path, label, then->second.value, value));
        }
        if (speaks &&
            (name.starts_with("parameter.") || (is_chosen && !name.starts_with("table."))))
            fmt::print(stderr, "halogen: the restart takes {} = {} from {}, in place of {}\n",
                       label, saved.value, found.path, value);
    }
}

/// Throws InputError if a field has been loaded with other values than the run's was.
void require_same_loads(const Notes& notes, const FoundCheckpoint& found) {
    const bool notes_loads = found.header.notes.contains(settings_note);  // Older files do not.
    constexpr std::string_view prefix = "loaded_";
    for (const auto& note : notes) {
        if (!note.first.starts_with(prefix)) continue;
        const std::string field = note.first.substr(prefix.size());
        const auto now = loaded_input(notes, field), then = loaded_input(found.header.notes, field);
        if (now && (then ? now->checksum != then->checksum : notes_loads))
            throw InputError(
                fmt::format("{} continues a run whose {} came from {}, but {} has given this "
                            "simulator other values: "
                            "load the run's file, or start afresh in another folder",
                            found.path, field, then ? then->source : "no file", now->source));
    }
}

/// Throws InputError if the restart would drop a source that the run has never had.
void require_same_sources(Simulation& simulation, const FoundCheckpoint& found) {
    if (simulation.step() > 0 || simulation.history().restart_step >= 0 ||
        !found.header.notes.contains(settings_note))
        return;
    const Schema& schema = simulation.model().type().schema;
    const std::vector<Source> kept = kept_sources(found.header.arrays, schema);
    for (const Source& source : simulation.points().sources()) {
        const auto then = std::ranges::find_if(
            kept, [&](const Source& other) { return other.has_place_of(source); });
        if (then == kept.end() ||
            (then->first_step() == source.first_step() && !then->has_signal_of(source)))
            throw InputError(fmt::format(
                "{} continues a run that does not have this simulator's source of {}: inject it "
                "after the restart, or start afresh in another folder",
                found.path, schema.fields[source.field].name));
    }
}

}  // namespace
}  // namespace detail

void detail::restore_checkpoint(Simulation& simulation, const FoundCheckpoint& found) {
    const NvtxRange range("halogen: restore checkpoint");
    const CheckpointReader reader(simulation.fields(), found);
    simulation.resume(found.header.record, found.header.arrays);
    reader.fill_fields();
    simulation.history() = resumed_history(simulation.communicator(), found.header);
}

void detail::require_restartable(const EventLoop& loop) {
    if (loop.is_running_or_recording())
        throw Error(
            "a simulator cannot be restarted from an event, or once it has been run with a "
            "recorder: restart a new one");
}

bool restart(detail::Simulation& simulator, const std::string& file_or_folder,
             const std::vector<detail::Simulation*>& together) {
    using namespace detail;
    std::vector<Simulation*> all{&simulator};
    all.insert(all.end(), together.begin(), together.end());
    std::vector<std::string> models;
    std::vector<Settings> asked;
    for (Simulation* each : all) {
        if (std::ranges::count(all, each) > 1)
            throw InputError("a restart has been given one simulator twice");
        each->cells().require_all_members("restart");
        models.push_back(each->fields().schema().model);
        asked.push_back(asked_of(*each));
    }
    const Communicator& ranks = simulator.communicator();
    const auto found =
        find_checkpoint(ranks, file_or_folder, models[0],
                        [](const std::string& note) { fmt::print(stderr, "halogen: {}\n", note); },
                        {models.begin() + 1, models.end()});
    const auto own = [&](std::size_t i) -> auto& {
        return i == 0 ? *found : found->partners[i - 1];
    };
    for (std::size_t i = 0; found && i < all.size(); ++i) {
        require_same_grid(all[i]->fields(), own(i));
        ranks.agree([&] {
            require_same_settings(asked[i], own(i), ranks.rank() == 0);
            require_same_loads(all[i]->history().notes, own(i));
            require_same_sources(*all[i], own(i));
        });
        if (i > 0) const CheckpointReader checks_the_fields(all[i]->fields(), own(i));
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (found) restore_checkpoint(*all[i], own(i));
        // The next job will be compared with what this one had asked for at this point.
        if (!asked[i].empty()) all[i]->history().notes[settings_note] = settings_text(asked[i]);
    }
    return found.has_value();
}

}  // namespace halogen
