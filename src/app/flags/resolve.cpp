#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/app/flags/resolve.hpp>
#include <halogen/app/job/changes.hpp>
#include <halogen/app/job/inputs.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/planning/setup.hpp>

namespace halogen::detail {
namespace {

/// 0.1 and 1e-1 are the same.
bool same_value(const std::string& a, const std::string& b) {
    const auto whole = Scalar::parse(ScalarType::u64, a), real = Scalar::parse(ScalarType::f64, a);
    return a == b || (whole ? whole == Scalar::parse(ScalarType::u64, b)
                            : real && real == Scalar::parse(ScalarType::f64, b));
}

std::vector<std::string> texts_of(const GivenFlags& given, const Flag& flag) {
    const auto found = given.find(flag.key);
    return found == given.end() ? std::vector<std::string>{} : found->second;
}

/// The note that keeps, as flags, what the first job's input files said of the grid.
constexpr const char* input_grid_note = "input_grid";
/// The note that lists the fields which the first job's --init filled.
constexpr const char* init_note = "init";

GivenFlags grid_as_flags(const InputGrid& grid, int dims) {
    GivenFlags flags;
    if (grid.size) flags["size"] = {size_text(*grid.size, dims)};
    if (grid.spacing) flags["spacing"] = {numbers_text(*grid.spacing, dims)};
    if (grid.origin) flags["origin"] = {numbers_text(*grid.origin, dims)};
    return flags;
}

/// Whether `a` and `b` lay the cells in the same places, to within the rounding of coordinates that
/// a file stores in single precision.
bool same_cells(const RunOptions& a, const RunOptions& b, int dims) {
    constexpr double share_of_a_cell = 0.05;
    const auto spacing = [](const RunOptions& options, int axis) {
        return options.spacing[options.spacing.y == 0 && options.spacing.z == 0 ? 0 : axis];
    };
    for (int axis = 0; axis < dims; ++axis) {
        const double low = a.origin[axis] - b.origin[axis];
        const double high = low + a.size[axis] * (spacing(a, axis) - spacing(b, axis));
        if (std::max(std::abs(low), std::abs(high)) > share_of_a_cell * spacing(a, axis))
            return false;
    }
    return true;
}

/// Members share their grid, their clock and their files. These are those settings, by their flags.
std::map<std::string, std::string> shared_settings(const Request& request) {
    const RunOptions& options = request.options;
    const auto text = [](auto goal) { return goal ? fmt::format("{}", *goal) : "none"; };
    std::map<std::string, std::string> shared{
        {"steps", text(options.steps)},
        {"until", text(options.until)},
        {"snapshot-every", std::to_string(options.snapshot_every)},
        {"monitor-every", std::to_string(options.monitor_every)},
        {"probe-every", std::to_string(options.probe_every)},
        {"image-every", std::to_string(options.image_every)},
        {"probe", ""},
        {"output", options.output}};
    for (int axis = 0; axis < 3; ++axis) shared["edges"] += fmt::format("{}", options.edges[axis]);
    for (const Point& point : options.probes)
        shared["probe"] += fmt::format("({})", numbers_text(point, request.dims()));
    for (const auto& [name, setting] : grid_settings(request)) shared[name] = setting.value;
    return shared;
}

/// Calls `configure` for each member. `before` is the request as it is now, and `apply_given` lets
/// the flags override what `configure` has set.
void configure_members(const Program& program, const Request& before, Request& request,
                       const std::function<void()>& apply_given) {
    RunOptions& options = request.options;
    program.configure(request.model.data(), options);
    const std::uint64_t seed = options.seed;
    apply_given();
    request.model.set_members(options.members, before.model.data());
    const auto first = shared_settings(request);
    for (int member = 1; member < request.model.count(); ++member) {
        options = before.options;
        options.seed += member;
        program.configure(request.model.data(member), options);
        if (options.seed == seed + member) options.seed = seed;
        apply_given();
        for (const auto& [name, value] : shared_settings(request))
            if (value != first.at(name))
                throw InputError(fmt::format(
                    "the program makes {0} {1} for member 0 and {2} for member {3}, but members "
                    "must share it: give --{0}",
                    name, first.at(name), value, member));
    }
}

/// Completes a request that has the defaults and the `given` flags, and returns the settings that
/// it asks for. `grid` is what the input files say. It overrides the defaults; `configure`
/// overrides that, except for the size; and the flags override all.
Settings build_request(const Program& program, const std::vector<Flag>& flags,
                       const GivenFlags& given, const GivenFlags& grid, Request& request) {
    RunOptions& options = request.options;
    const Point default_origin = options.origin;
    apply_flags(flags, grid, request);
    const RunOptions of_files = options;
    const auto apply_given = [&] {
        if (grid.contains("size")) options.size = of_files.size;
        apply_flags(flags, given, request);
        const bool follows_edges = given.contains("edges") && !given.contains("size");
        for (int axis = 0; axis < request.dims(); ++axis)
            if (!options.edges[axis].empty() && (follows_edges || options.size[axis] == 0))
                options.size[axis] = static_cast<int>(options.edges[axis].size()) - 1;
        // A file's origin is in the file's units, so it holds only with the file's spacing.
        if (grid.contains("spacing") && !given.contains("origin") &&
            options.origin == of_files.origin && !same_cells(of_files, options, request.dims()))
            options.origin = default_origin;
    };
    apply_given();
    const Request unconfigured = request;
    if (program.configure) configure_members(program, unconfigured, request, apply_given);
    request.model.set_members(options.members);
    if (given.contains("origin")) check_origin(options.origin, options.edges);
    if (options.size == Coord{})
        throw InputError("the grid has no size: give --size, --init or --restart");
    return asked_settings(program, unconfigured, request);
}

std::string init_fields(const Request& request) {
    std::set<std::string> fields;
    for (const FieldSource& input : request.init) fields.insert(input.field);
    return fmt::format("{}", fmt::join(fields, ", "));
}

/// A medium that nothing fills is zero everywhere, which is rarely meant.
void check_media_are_filled(const Program& program, const Request& request, Console& console) {
    if (request.model.type().medium != nullptr || program.start || program.events ||
        request.plan > 0)
        return;
    for (const FieldInfo& field : request.schema().fields) {
        if (field.role != FieldRole::medium ||
            std::ranges::count(request.init, field.name, &FieldSource::field) > 0 ||
            std::ranges::count(request.forcing, field.name, &FieldSource::field) > 0)
            continue;
        const std::string problem = unfilled_medium_text(field.name);
        if (!request.verify) throw InputError(problem);
        console.warn("warning: " + problem);  // --verify gives no result.
    }
}

void resolve_fresh(const Communicator& ranks, const Program& program,
                   const std::vector<Flag>& flags, const GivenFlags& given, Resolved& resolved,
                   Console& console) {
    Request& request = resolved.request;
    const InputGrid of_files = input_grid(ranks, request, given.contains("spacing"));
    const GivenFlags grid = grid_as_flags(of_files, request.dims());
    for (int axis = 0; axis < 3; ++axis)
        if (!of_files.edges[axis].empty()) request.options.edges[axis] = of_files.edges[axis];
    ranks.agree([&] {
        resolved.notes[program_settings_note] =
            settings_text(build_request(program, flags, given, grid, request));
        check_media_are_filled(program, request, console);
    });
    resolved.notes["flags"] = flags_text(flags_up_to(Scope::run, flags, given));
    resolved.notes[input_grid_note] = flags_text(grid);
    resolved.notes[init_note] = init_fields(request);
}

/// Leaves in the request the --init files whose values can be compared with the run's first ones.
void keep_comparable_init(const Communicator& ranks, const FoundCheckpoint& checkpoint,
                          Request& request, Console& console) {
    const Notes& notes = checkpoint.header.notes;
    if (request.init.empty()) return;
    if (!notes.contains(init_note)) {
        // An older checkpoint has no checksums, but its command may name the files.
        const std::string command = note_in(notes, "command");
        std::erase_if(request.init, [&](const FieldSource& input) {
            return command.find("--init") == std::string::npos ||
                   command.find(input.source) != std::string::npos;
        });
        if (!request.init.empty())
            throw InputError(
                fmt::format("--init {}={} is not among the inputs of {}: start afresh in another "
                            "folder, or leave --init out to continue that run",
                            request.init[0].field, request.init[0].source, checkpoint.path));
        return console.say(fmt::format(
            "--init is ignored, as {} has no checksums to compare it with", checkpoint.path));
    }
    if (const std::string& first = notes.at(init_note); first != init_fields(request))
        throw InputError(
            fmt::format("--init fills {}, but in the run of {} it filled {}: start afresh in "
                        "another folder, or leave --init out to continue that run",
                        init_fields(request), checkpoint.path, first.empty() ? "nothing" : first));
    // The run's own files may have been deleted since.
    std::erase_if(request.init, [&](const FieldSource& input) {
        const auto first = loaded_input(notes, input.field);
        return first && first->source == input.source && is_missing(ranks, input);
    });
}

/// Throws InputError if the input files that are at hand lie elsewhere than the first job's did.
void require_same_place(const Communicator& ranks, const std::vector<Flag>& flags,
                        const GivenFlags& given, const GivenFlags& first_grid,
                        const std::string& path, Request request) {
    std::erase_if(request.forcing,
                  [&](const FieldSource& input) { return is_missing(ranks, input); });
    if (request.init.empty() && request.forcing.empty()) return;
    apply_flags(flags, first_grid, request);
    const RunOptions first = request.options;
    const InputGrid grid = input_grid(ranks, request, given.contains("spacing"));
    // What the user has typed says where the cells lie, whatever the files do.
    if (given.contains("spacing") && given.contains("origin")) return;
    if (first_grid.contains("spacing"))
        request.options.spacing = grid.spacing.value_or(first.spacing);
    if (first_grid.contains("origin")) request.options.origin = grid.origin.value_or(first.origin);
    const int dims = request.dims();
    if (!same_cells(first, request.options, dims))
        throw InputError(
            fmt::format("{} has the spacing {} and origin {}, but the inputs of {} had {} and {}: "
                        "start afresh in another folder",
                        (request.init.empty() ? request.forcing : request.init)[0].source,
                        position_text(request.options.spacing, dims),
                        position_text(request.options.origin, dims), path,
                        position_text(first.spacing, dims), position_text(first.origin, dims)));
}

void resolve_restart(const Communicator& ranks, const Program& program,
                     const std::vector<Flag>& flags, const GivenFlags& given,
                     const GivenFlags& saved, Resolved& resolved, Console& console) {
    Request& request = resolved.request;
    const FoundCheckpoint& checkpoint = *resolved.checkpoint;
    const Notes& notes = checkpoint.header.notes;
    GivenFlags grid = flags_from_text(note_in(notes, input_grid_note), flags);
    keep_comparable_init(ranks, checkpoint, request, console);
    require_same_place(ranks, flags, given, grid, checkpoint.path, request);
    const Geometry& stored = checkpoint.header.record.geometry;
    if (!notes.contains(input_grid_note))
        grid = grid_as_flags({stored.size, stored.spacing, stored.origin}, request.dims());
    // `configure` may have set the size from a file that a restart does not read.
    if (request.options.size == Coord{}) request.options.size = stored.size;

    // A job need not be given them again, but `configure` may need them.
    const Edges edges = edges_of(stored);
    for (int axis = 0; axis < 3; ++axis) {
        if (edges[axis].empty()) continue;
        request.options.size[axis] = stored.size[axis];
        if (request.options.edges[axis].empty()) request.options.edges[axis] = edges[axis];
    }

    GivenFlags retyped = given;
    for (const Flag& flag : flags)
        if (std::ranges::equal(texts_of(saved, flag), texts_of(given, flag), same_value))
            retyped.erase(flag.key);
    GivenFlags applied = given;
    applied.erase("init");
    Settings asked;
    request.options.restarting = true;
    ranks.agree([&] { asked = build_request(program, flags, applied, grid, request); });
    constexpr double rounding = 1e-9;  // Another machine's tanh may have made them.
    for (int axis = 0; axis < 3; ++axis)
        if (!std::ranges::equal(request.options.edges[axis], edges[axis], [&](double a, double b) {
                return std::abs(a - b) <= rounding * stored.spacing[axis];
            }))
            throw InputError(fmt::format(
                "{} holds a grid with other edges along {}: saved cells cannot move to another "
                "grid, so start afresh in another folder",
                checkpoint.path, "xyz"[axis]));
    merge_with_checkpoint(ranks, program, flags, retyped, asked, resolved, console);
    resolved.notes[program_settings_note] = settings_text(asked);
    resolved.notes["flags"] = flags_text(flags_up_to(Scope::run, flags, given));
    resolved.notes[input_grid_note] = flags_text(grid);
}

void cut_snapshots_to_slice(Request& request) {
    if (!request.snapshot_slice) return;
    auto& box = request.options.snapshots.box;
    const int cell = std::min(request.snapshot_slice->cell, max_axis);
    box = with_range(box.value_or(Box{{}, request.options.size}), request.snapshot_slice->axis,
                     cell, cell + 1);
}

void note_other_folder(const Request& request, const std::string& restart, Console& console) {
    const std::string& output = request.options.output;
    std::error_code ignored;
    if (request.writes() && std::filesystem::is_directory(restart, ignored) &&
        !std::filesystem::equivalent(restart, output, ignored))
        console.say(fmt::format(
            "this job writes to {0}, not {1}: add --output {1} to keep the run in one folder",
            output, restart));
}

}  // namespace

void require_same_flags(const Communicator& ranks, const Program& program,
                        const std::vector<Flag>& flags, const GivenFlags& given) {
    const std::string& model = program.model.type().schema.model;
    const std::string first_model = ranks.broadcast(model);
    const GivenFlags first = flags_from_text(ranks.broadcast(flags_text(given)), flags);
    ranks.agree([&] {
        if (model != first_model)
            throw InputError(
                fmt::format("this rank runs the model {}, but rank 0 {}", model, first_model));
        for (const Flag& flag : flags)
            if (flag.scope != Scope::rank && texts_of(first, flag) != texts_of(given, flag))
                throw InputError(fmt::format(
                    "--{} is not as on rank 0: only --backend, --device, --threads, --depth and "
                    "--transport may differ between ranks",
                    flag.name));
    });
}

Resolved resolve(const Communicator& ranks, const Program& program, const std::vector<Flag>& flags,
                 const CommandLine& line, const Request& defaults, Console& console) {
    Resolved resolved{defaults, {{"command", ranks.broadcast(line.text)}}};
    Request& request = resolved.request;
    const auto typed = line.given.find("restart");
    const std::string place = typed != line.given.end() ? typed->second.back() : defaults.restart;
    if (!place.empty())
        resolved.checkpoint = find_checkpoint(ranks, place, request.schema().model,
                                              [&](const std::string& note) { console.warn(note); });
    GivenFlags saved;
    if (resolved.checkpoint)
        saved = flags_up_to(
            Scope::run, flags,
            flags_from_text(note_in(resolved.checkpoint->header.notes, "flags"), flags));
    const GivenFlags given = overlaid(saved, line.given);
    ranks.agree([&] { apply_flags(flags, given, request); });
    if (given.contains("probe-columns") && !given.contains("probe-file"))
        throw InputError("--probe-columns needs --probe-file");
    request.loading.length_unit = request.options.length_unit;

    if (resolved.checkpoint) {
        resolve_restart(ranks, program, flags, given, saved, resolved, console);
        if (!given.contains("output")) note_other_folder(request, place, console);
    } else {
        if (!place.empty()) console.say(fmt::format("no checkpoint in {}: starting afresh", place));
        resolve_fresh(ranks, program, flags, given, resolved, console);
    }
    cut_snapshots_to_slice(request);
    return resolved;
}

}  // namespace halogen::detail
