#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/app/flags/resolve.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/input/load.hpp>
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

void take_record(const RunRecord& record, Request& request) {
    RunOptions& options = request.options;
    options.size = record.geometry.size;
    options.spacing = record.geometry.spacing;
    options.origin = record.geometry.origin;
    options.dt = record.clock.dt;
    options.boundary = boundary_option(request.model.type(), record.boundaries);
    options.seed = record.seed;
    options.restarting = true;
    for (const Parameter& parameter : record.parameters) request.model.set_parameter(parameter);
    request.model.set_tables(record.tables);
}

/// The inverse, but for the clock.
void give_record(const Request& request, RunRecord& record) {
    const RunOptions& options = request.options;
    record.geometry = make_geometry(request.dims(), options.size, options.spacing, options.origin);
    record.boundaries = make_boundaries(request.model.type(), options.boundary);
    record.seed = options.seed;
    record.parameters = request.model.parameters();
    record.tables = request.model.table_bytes();
}

/// As flags, what events and steering may have changed since a flag set it.
GivenFlags changeable_values(const RunRecord& record) {
    GivenFlags values{{"dt", {fmt::format("{}", record.clock.dt)}}};
    for (const auto& [name, value] : record.parameters) values[own_key(name)] = {value.text()};
    return values;
}

void configure(const Program& program, Request& request) {
    if (program.configure) program.configure(request.model.data(), request.options);
}

void resolve_fresh(const Communicator& ranks, const Program& program,
                   const std::vector<Flag>& flags, const GivenFlags& given, Request& request) {
    std::optional<Coord> size;
    for (const auto* inputs : {&request.init, &request.forcing}) {
        LoadOptions options = request.loading;
        if (inputs == &request.forcing) options.record = 0;
        for (const auto& [field, source] : *inputs)
            if (!size && !given.contains("size"))
                size = input_size(ranks, request.schema(), field, source, options);
    }
    ranks.agree([&] {
        request.options.size = size.value_or(request.options.size);
        configure(program, request);
        request.options.size = size.value_or(request.options.size);
        apply_flags(flags, given, request);
        if (request.options.size == Coord{})
            throw InputError("the grid has no size: give --size, --init or --restart");
    });
}

void resolve_restart(const Program& program, const std::vector<Flag>& flags,
                     const GivenFlags& given, Resolved& resolved) {
    FileHeader& header = resolved.checkpoint->header;
    resolved.saved_record = header.record;
    const GivenFlags before =
        flags_up_to(Scope::run, flags, flags_from_text(header.notes["flags"]));
    GivenFlags effective = overlaid(before, given);
    resolved.saved = flags_up_to(Scope::run, flags, effective);
    effective.erase("init");
    const GivenFlags held = changeable_values(header.record);
    for (const Flag& flag : flags) {
        if (flag.scope > Scope::program || !effective.contains(flag.key)) continue;
        std::vector<std::string>& texts = effective[flag.key];
        if (std::ranges::equal(texts_of(before, flag), texts, same_value)) {
            if (held.contains(flag.key)) texts = held.at(flag.key);
        } else if (flag.key != "size") {
            resolved.overrides.push_back(fmt::format("--{} {}", flag.name, fmt::join(texts, ",")));
        }
    }

    Request& request = resolved.request = default_request(program, flags);
    request.init.clear();
    take_record(header.record, request);
    apply_flags(flags, effective, request);
    const Coord size = header.record.geometry.size;
    if (request.options.size != size)
        throw InputError(fmt::format("{} holds a grid of {}, but --size is {}",
                                     resolved.checkpoint->path, size_text(size, request.dims()),
                                     size_text(request.options.size, request.dims())));
    configure(program, request);
    if (resolved.overrides.empty()) take_record(header.record, request);
    request.options.size = size;
    apply_flags(flags, effective, request);
    give_record(request, header.record);
}

/// A Medium that nothing fills is all zero, which is rarely meant.
void warn_of_empty_media(const Program& program, const Request& request, Console& console) {
    if (request.model.type().medium != nullptr || program.start || request.plan > 0) return;
    for (const FieldInfo& field : request.schema().fields)
        if (field.role == FieldRole::medium &&
            std::ranges::count(request.init, field.name, &FieldSource::field) == 0 &&
            std::ranges::count(request.forcing, field.name, &FieldSource::field) == 0)
            console.warn(fmt::format(
                "warning: the medium {0} is zero everywhere: fill it with --init {0}=FILE",
                field.name));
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
    const GivenFlags first = flags_from_text(ranks.broadcast(flags_text(given)));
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
                 const CommandLine& line, const Request& request, Console& console) {
    Resolved resolved{request, ranks.broadcast(line.text),
                      flags_up_to(Scope::run, flags, line.given)};
    if (!request.restart.empty())
        resolved.checkpoint = find_checkpoint(ranks, request.restart, request.schema().model,
                                              [&](const std::string& note) { console.warn(note); });
    if (resolved.checkpoint) {
        ranks.agree([&] { resolve_restart(program, flags, line.given, resolved); });
        if (!request.init.empty()) console.say("--init is ignored, as this is a restart");
        if (!line.given.contains("output"))
            note_other_folder(resolved.request, request.restart, console);
    } else {
        if (!request.restart.empty())
            console.say(fmt::format("no checkpoint in {}: starting afresh", request.restart));
        resolve_fresh(ranks, program, flags, line.given, resolved.request);
        warn_of_empty_media(program, resolved.request, console);
    }
    return resolved;
}

}  // namespace halogen::detail
