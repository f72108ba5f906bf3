#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/app/job/changes.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/records.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/input/formats/stored_array.hpp>
#include <halogen/simulators/planning/setup.hpp>

namespace halogen::detail {
namespace {

using SettingNames = std::set<std::string>;

std::string setting_of(const Flag& flag) {
    if (flag.key != own_key(flag.name)) return flag.key;
    if (flag.scope == Scope::program) return "flag." + flag.name;
    return "parameter." + (flag.alias.empty() ? flag.name : flag.alias);
}

bool has_any(const SettingNames& names, std::string_view prefix) {
    return std::ranges::any_of(names,
                               [&](const std::string& name) { return name.starts_with(prefix); });
}

Settings request_settings(const Request& request) {
    Settings settings = grid_settings(request);
    settings.merge(settings_of({.geometry = {},
                                .clock = {},
                                .parameters = request.model.parameters(),
                                .tables = request.model.table_bytes()}));
    settings.erase("edges");
    std::set<std::string> forcing;
    for (const auto& [field, source] : request.forcing)
        forcing.insert(fmt::format("{}={}", field, source));
    settings["forcing"].value = fmt::format("{}", fmt::join(forcing, ","));
    settings["forcing-every"].value = std::to_string(request.forcing_every);
    settings["forcing-dt"].value = fmt::format("{}", request.forcing_dt);
    return settings;
}

/// The settings that the user has edited since the last job, starting from the retyped flags in
/// `edited`. Unless `trusts_configure`, its results count only if something that it is given has
/// been edited.
SettingNames edited_settings(SettingNames edited, const Settings& asked, const Settings& last,
                             bool trusts_configure) {
    SettingNames configured;
    for (const auto& [name, now] : asked) {
        const auto then = last.find(name);
        if (then == last.end() || then->second.value == now.value) continue;
        if (trusts_configure || (!now.is_chosen && !then->second.is_chosen))
            edited.insert(name);
        else if (now.is_chosen)
            configured.insert(name);
    }
    if (!edited.empty()) edited.merge(configured);
    return edited;
}

/// Whether `initial` gives other cells with `now` than with `before`, in this rank's share of the
/// grid. Fields that were loaded from a file do not count.
bool first_cells_differ(const Communicator& ranks, ModelInstance before, ModelInstance now,
                        const FileHeader& header) {
    constexpr Index cells_at_a_time = 1 << 14;
    const ModelType& type = now.type();
    const RunRecord& run = header.record;
    before.prepare(run.geometry, run.clock.dt);
    now.prepare(run.geometry, run.clock.dt);
    bool differ = false;
    Index turn = 0;
    const auto compare = [&](int member, const Box& box) {
        if (turn++ % ranks.size() != ranks.rank() || differ) return;
        const Spacetime spacetime{
            run.geometry, run.geometry.box(), {run.clock.dt}, run.seed + member};
        std::vector<std::byte> media(box.count() * type.medium_size);
        std::vector<std::byte> a(box.count() * type.cell_size), b(a.size());
        if (type.medium != nullptr)
            type.medium(before.data(member), spacetime, box, nullptr, media.data());
        type.initial(before.data(member), spacetime, box, media.data(), a.data());
        type.initial(now.data(member), spacetime, box, media.data(), b.data());
        for (const int field : type.schema.fields_with(FieldRole::cell)) {
            const FieldInfo& info = type.schema.fields[field];
            differ |= !loaded_input(header.notes, info.name) &&
                      values_in(info, a.data(), type.cell_size, box.count()) !=
                          values_in(info, b.data(), type.cell_size, box.count());
        }
    };
    for (int member = 0; member < now.count(); ++member)
        for_each_slab(run.geometry.box(), cells_at_a_time,
                      [&](const Box& box) { compare(member, box); });
    return differ;
}

/// Takes the parameters that the model has lost out of the checkpoint's record. One of them may
/// have been renamed, so the user must then give a value for each parameter that the checkpoint
/// lacks.
void drop_lost_parameters(const std::vector<Flag>& flags, const GivenFlags& retyped,
                          const Settings& asked, const Settings& held,
                          FoundCheckpoint& checkpoint) {
    std::vector<Parameter>& saved = checkpoint.header.record.parameters;
    const auto is_lost = [&](const Parameter& one) {
        return !asked.contains("parameter." + one.name);
    };
    const auto lost = std::ranges::find_if(saved, is_lost);
    if (lost == saved.end()) return;
    for (const Flag& flag : flags) {
        const std::string name = setting_of(flag);
        if (name.starts_with("parameter.") && !held.contains(name) && !retyped.contains(flag.key))
            throw InputError(fmt::format(
                "{} has the parameter {} = {}, which the model lacks, and no value for {}: give "
                "--{} once",
                checkpoint.path, lost->name, lost->text(), setting_label(name), flag.name));
    }
    std::erase_if(saved, is_lost);
}

/// Gives the request what the checkpoint holds, but for the settings in `changed`.
void take_unchanged(const RunRecord& saved, const SettingNames& changed, Request& request) {
    RunOptions& options = request.options;
    options.size = saved.geometry.size;
    options.members = saved.members;
    request.model.set_members(saved.members);
    options.spacing = saved.geometry.spacing;
    options.origin = saved.geometry.origin;
    options.edges = edges_of(saved.geometry);
    if (!changed.contains("dt")) options.dt = saved.clock.dt;
    if (!changed.contains("seed")) options.seed = saved.seed;
    if (!changed.contains("boundary"))
        options.boundary = boundary_option(request.model.type(), saved.boundaries);
    for (const Parameter& parameter : saved.parameters)
        if (!changed.contains("parameter." + parameter.name))
            request.model.set_parameter(parameter);
    std::vector<TableBytes> tables = saved.tables;
    const std::vector<TableBytes> own = request.model.table_bytes();
    for (std::size_t i = 0; i < std::min(tables.size(), own.size()); ++i)
        if (changed.contains(fmt::format("table.{}", i))) tables[i] = own[i];
    request.model.set_tables(tables);
}

/// As flags, in the order of --help.
std::vector<std::string> change_texts(const std::vector<Flag>& flags, const GivenFlags& retyped,
                                      const SettingNames& changed, const Settings& asked) {
    std::vector<std::string> texts;
    for (const Flag& flag : flags) {
        if (!changed.contains(setting_of(flag))) continue;
        const auto typed = retyped.find(flag.key);
        texts.push_back(fmt::format(
            "--{} {}", flag.name,
            fmt::join(typed != retyped.end() ? typed->second
                                             : std::vector{asked.at(setting_of(flag)).value},
                      ",")));
    }
    if (has_any(changed, "table."))
        texts.emplace_back(texts.empty() ? "new tables" : "and new tables");
    return texts;
}

/// Whether the command would also serve to start the run. It would not if it names the checkpoint's
/// file, or writes to another folder: then its user knows that the job continues an older state.
bool may_mean_a_new_run(const Communicator& ranks, const Request& request) {
    std::error_code ignored;
    return ranks.broadcast(
        ranks.rank() == 0 &&
        std::filesystem::equivalent(request.restart, request.options.output, ignored));
}

/// Whether the changes alter how the run would have begun.
bool alters_start(const Communicator& ranks, const Program& program, const SettingNames& changed,
                  const Resolved& resolved) {
    const Request& request = resolved.request;
    const FileHeader& header = resolved.checkpoint->header;
    // A program's flag that reaches no other setting, event or source can only be meant for
    // `start`.
    if (program.start && !program.events && !program.sources && !changed.empty() &&
        std::ranges::all_of(changed,
                            [](const std::string& name) { return name.starts_with("flag."); }))
        return true;
    // A `configure` that knows of the restart may not have read what `initial` needs.
    if (request.model.type().initial == nullptr || request.options.restarting.was_read() ||
        !(has_any(changed, "parameter.") || has_any(changed, "table.")))
        return false;
    Request before = request;
    take_unchanged(header.record, {}, before);
    bool differ = false;
    ranks.agree([&] {
        request.model.check_parameters();
        // With the saved dt on both sides, so that only the model differs.
        differ = first_cells_differ(ranks, before.model, request.model, header);
    });
    return ranks.reduce(differ ? 1 : 0, MPI_MAX) == 1;
}

}  // namespace

std::string note_in(const Notes& notes, const std::string& name) {
    const auto found = notes.find(name);
    return found == notes.end() ? "" : found->second;
}

Settings grid_settings(const Request& request) {
    const RunOptions& options = request.options;
    Point spacing = options.spacing;
    if (spacing.y == 0 && spacing.z == 0) spacing = {spacing.x, spacing.x, spacing.x};
    Settings settings =
        settings_of({.geometry = {request.dims(), options.size, spacing, options.origin},
                     .clock = {options.dt},
                     .seed = options.seed});
    settings.erase("edges");  // A restart compares those by themselves.
    settings["size"].value = size_text(options.size, request.dims());
    settings["members"].value = std::to_string(options.members);
    settings["boundary"].value = changed_boundary(request.model.type(), options.boundary, "");
    return settings;
}

Settings asked_settings(const Program& program, const Request& unconfigured,
                        const Request& request) {
    Settings asked = request_settings(request), given = request_settings(unconfigured);
    for (auto& [name, setting] : asked) setting.is_chosen = setting.value != given[name].value;
    for (const HostFlag& flag : program.flags)
        asked["flag." + flag_name(flag.name)].value = host_flag_text(flag);
    return asked;
}

void merge_with_checkpoint(const Communicator& ranks, const Program& program,
                           const std::vector<Flag>& flags, const GivenFlags& retyped,
                           Settings asked, Resolved& resolved, Console& console) {
    Request& request = resolved.request;
    const std::string& path = resolved.checkpoint->path;
    FileHeader& header = resolved.checkpoint->header;
    const ModelType& type = request.model.type();

    Settings held = settings_of(header.record);
    held["size"].value = size_text(header.record.geometry.size, request.dims());
    held["members"].value = std::to_string(header.record.members);
    held["boundary"].value =
        changed_boundary(type, boundary_option(type, header.record.boundaries), "");
    drop_lost_parameters(flags, retyped, asked, held, *resolved.checkpoint);
    Settings last = settings_from_text(note_in(header.notes, program_settings_note));
    // An older checkpoint, or the library's, does not say what its job asked for.
    const bool knows_last = !last.empty();
    if (!knows_last)
        for (const auto& [name, setting] : held) last[name] = {setting.value, true};
    held.insert(last.begin(), last.end());

    SettingNames changed;
    for (const Flag& flag : flags)
        if (flag.scope <= Scope::program && retyped.contains(flag.key))
            changed.insert(setting_of(flag));
    changed =
        edited_settings(changed, asked, last, knows_last && !request.options.restarting.was_read());
    if (const auto faces = retyped.find("boundary"); faces != retyped.end())
        // The faces that the flag does not name stay as the checkpoint has them.
        asked["boundary"].value = request.options.boundary = changed_boundary(
            type, held["boundary"].value, fmt::format("{}", fmt::join(faces->second, ",")));
    std::erase_if(changed, [&](const std::string& name) {
        return held.contains(name) && held.at(name).value == asked.at(name).value;
    });

    for (const char* name : {"size", "members", "spacing", "origin"})
        if (changed.contains(name))
            throw InputError(
                fmt::format("{0} holds a grid whose {1} is {2}, but --{1} is {3}: saved cells "
                            "cannot move to another "
                            "grid, so give --{1} {2}, or start afresh in another folder",
                            path, name, held.at(name).value, asked.at(name).value));
    for (const auto& [name, now] : asked)
        if (!knows_last && name.starts_with("parameter.") && held.contains(name) &&
            !changed.contains(name) && held.at(name).value != now.value)
            console.say(fmt::format("{} stays {}, as in {}", setting_label(name),
                                    held.at(name).value, path));

    take_unchanged(header.record, changed, request);
    resolved.changes = change_texts(flags, retyped, changed, asked);
    if (may_mean_a_new_run(ranks, request) && alters_start(ranks, program, changed, resolved))
        throw InputError(fmt::format(
            "{0} would change how the run in {1} began: start afresh in another folder or, to "
            "change "
            "it from step {2} on, name the checkpoint: --restart {3}",
            fmt::join(resolved.changes, " "), request.restart, header.record.step, path));

    if (changed.contains("dt")) resolved.new_dt = request.options.dt;
    resolved.changes_model = resolved.new_dt || has_any(changed, "parameter.") ||
                             has_any(changed, "table.") || has_any(changed, "flag.");
    header.record.boundaries = make_boundaries(type, request.options.boundary);
    header.record.seed = request.options.seed;
}

std::optional<LoadedInput> loaded_input(const Notes& notes, const std::string& field) {
    std::istringstream note(note_in(notes, "loaded_" + field));
    LoadedInput input;
    if (!(note >> std::hex >> input.checksum)) return std::nullopt;
    std::getline(note.ignore(), input.source, '\0');
    return input;
}

bool is_missing(const Communicator& ranks, const FieldSource& input) {
    bool missing = false;
    try {
        if (ranks.rank() == 0) input_request(input.source);
    } catch (const InputError&) {
        missing = true;
    }
    return ranks.broadcast(missing);
}

void require_same_init(Simulation& simulation, const Request& request,
                       const FoundCheckpoint& checkpoint) {
    for (const auto& [field, source] : request.init) {
        const std::optional<LoadedInput> first = loaded_input(checkpoint.header.notes, field);
        if (first && first->checksum == input_checksum(simulation, field, source, request.loading))
            continue;
        throw InputError(fmt::format(
            "--init {0}={1} is not what the run in {2} began with, whose {0} {3}: start afresh in "
            "another folder, or leave --init out to continue that run",
            field, source, checkpoint.path,
            !first                    ? "came from no file"
            : first->source == source ? "had other values"
                                      : "came from " + first->source));
    }
}

}  // namespace halogen::detail
