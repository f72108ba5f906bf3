// `run`, for a loaded model and Python's functions.

#include <cstring>
#include <filesystem>

#include <halogen/app/flags/command_line.hpp>
#include <halogen/app/flags/config_file.hpp>

#include "session.hpp"

namespace halogen::python {
namespace {

/// The variable of a program's own flag.
struct FlagVariable {
    std::string name, help;
    std::variant<bool, Index, double, std::string> value;
};

/// Each monitor's name, NumPy's name for its type, and its length if it is an array.
using MonitorList = std::vector<std::tuple<std::string, std::string, std::optional<int>>>;

/// `measure` gives each field's bytes, padded to a multiple of eight.
MonitorType monitors_of(const MonitorList& fields, const Callback& measure,
                        const Callback& converged) {
    MonitorType type;
    for (const auto& [name, number, length] : fields) {
        FieldInfo& field = type.fields.emplace_back();
        field = {name,     ScalarType::i8, length.value_or(1), length.has_value(), FieldRole::cell,
                 type.size};
        while (type_name(field.type) != number && field.type != ScalarType::boolean)
            field.type = static_cast<ScalarType>(static_cast<int>(field.type) + 1);
        type.size += 8 * ceil_div<Index>(field.cell_bytes(), 8);
    }
    if (measure)
        type.measure = [measure, size = type.size](void* /*session*/, void* values) {
            auto bytes = measure.call<std::string>();
            bytes.resize(size);
            std::memcpy(values, bytes.data(), size);
        };
    if (converged)
        type.converged = [converged](const void* /*model*/, const void* /*values*/) {
            return converged.call<bool>();
        };
    return type;
}

std::vector<char*> argv_of(std::vector<std::string>& arguments) {
    std::vector<char*> argv(arguments.size() + 1);
    std::ranges::transform(arguments, argv.begin(), [](std::string& word) { return word.data(); });
    return argv;
}

/// The flags on the command line and in its config file, by their keys, for what the package must
/// know before it starts MPI and compiles. `own` has the program's names, each with whether it is a
/// switch. A bad command line gives nothing; `run` reports it.
std::map<std::string, py::bytes> peek_flags(std::vector<std::string> arguments,
                                            const std::map<std::string, bool>& own, int dims) {
    std::vector<Flag> flags;
    for (const auto& [name, is_switch] : own) {
        Flag& flag = flags.emplace_back(
            own_flag(name, Scalar{is_switch ? ScalarType::boolean : ScalarType::f64}));
        flag.set = [](Request& /*request*/, const FlagValue& /*value*/) {
        };  // So that a file may set it.
    }
    try {
        flags = joined_flags(flags, built_in_flags(dims));
        // Under another key the config file is not read. A pipe can be read only once, by `run`.
        std::ranges::find(flags, "config", &Flag::key)->key = "config file";
        GivenFlags given = read_command_line(static_cast<int>(arguments.size()),
                                             argv_of(arguments).data(), flags, "")
                               .given;
        std::error_code ignored;
        if (const auto file = given.find("config file");
            file != given.end() && std::filesystem::is_regular_file(file->second.back(), ignored))
            given = overlaid(read_config(file->second.back(), flags), given);
        std::map<std::string, py::bytes> last;
        for (const auto& [key, texts] : given) last.emplace(key, texts.back());
        return last;
    } catch (const Error&) {
        return {};
    }
}

/// Sets defaults that are text by nature, such as "10min", as their flags read them.
void read_texts(Request& request, const GivenFlags& texts) {
    const std::vector<Flag> flags = joined_flags({}, built_in_flags(request.dims()));
    for (const auto& entry : texts)
        if (const auto flag = std::ranges::find(flags, entry.first, &Flag::key);
            flag == flags.end() || !flag->set)
            throw InputError("'" + entry.first +
                             "' is no parameter, and no flag that can have a default: see --help");
    set_flags(flags, texts, request);
}

std::vector<FieldSource> field_sources(
    const Request& request, const std::vector<std::pair<std::string, std::string>>& files) {
    std::vector<FieldSource> sources;
    sources.reserve(files.size());
    for (const auto& [field, source] : files) sources.push_back({field, source});
    return media_first(sources, request.schema());
}

/// A method for each keyword of `hg.run` that is no member of RunOptions and takes a typed value.
void bind_request(py::module_& module) {
    using Files = std::vector<std::pair<std::string, std::string>>;
    py::class_<Request>(module, "Request")
        .def(py::init([](const ModelInstance& values) { return Request{values, {}}; }),
             py::keep_alive<1, 2>())
        .def_readwrite("options", &Request::options)
        .def("read_texts", read_texts)
        .def("init", [](Request& r, const Files& files) { r.init = field_sources(r, files); })
        .def("init_record", [](Request& r, Index record) { r.loading.record = record; })
        .def("init_box", [](Request& r, const Box& box) { r.loading.box = box; })
        .def("init_pad", [](Request& r, int cells) { r.loading.pad = cells; })
        .def("ignore_coordinates", [](Request& r, bool on) { r.loading.ignore_coordinates = on; })
        .def("forcing", [](Request& r, const Files& files) { r.forcing = field_sources(r, files); })
        .def("forcing_every", [](Request& r, Index steps) { r.forcing_every = steps; })
        .def("forcing_dt", [](Request& r, double time) { r.forcing_dt = time; })
        .def("no_guard", [](Request& r, bool on) { r.options.guard = !on; })
        .def("probe",
             [](Request& r, const std::vector<Point>& points) { r.options.probes = points; })
        .def("snapshot_fields",
             [](Request& r, const std::vector<std::string>& names) {
                 r.options.snapshots.fields = names;
             })
        .def("snapshot_box", [](Request& r, const Box& box) { r.options.snapshots.box = box; })
        .def("snapshot_stride",
             [](Request& r, Coord stride) { r.options.snapshots.stride = stride; })
        .def("snapshot_compression",
             [](Request& r, int level) { r.options.snapshots.compression = level; })
        .def("image_component",
             [](Request& r, int component) { r.options.images.component = component; })
        .def("checkpoint_every", [](Request& r, Index steps) { r.checkpoint_steps = steps; })
        .def("keep", [](Request& r, int count) { r.checkpoints.keep = count; })
        .def("device", [](Request& r, int device) { r.how.device = device; })
        .def("threads", [](Request& r, int threads) { r.how.threads = threads; })
        .def("depth", [](Request& r, int depth) { r.how.depth = depth; })
        .def("ranks", [](Request& r, Coord ranks) { r.how.ranks = ranks; })
        .def("balance_every", [](Request& r, Index steps) { r.how.balance_every = steps; })
        .def("plan", [](Request& r, int ranks) { r.plan = ranks; })
        .def("verify", [](Request& r, bool on) { r.verify = on; })
        .def("quiet", [](Request& r, bool on) { r.quiet = on; });
}

int run_loaded(const std::shared_ptr<LoadedModel>& model, std::vector<std::string> arguments,
               const Request& defaults, const std::vector<FlagVariable*>& variables,
               const MonitorList& monitors, const py::dict& functions) {
    const auto callback = [&](const char* name) { return Callback(functions[name]); };
    std::vector<HostFlag> flags;
    for (FlagVariable* one : variables)
        std::visit([&](auto& value) { flags.emplace_back(one->name, one->help, &value); },
                   one->value);
    Program program(model->type, model->sample.get(), defaults.options, flags);
    program.make = [model, made = callback("made")](const ModelInstance& values,
                                                    const Options& options) {
        const auto session = std::make_shared<Session>(model, values, options);
        const std::shared_ptr<Session> open(session.get(),
                                            [session](Session* own) { own->close(); });
        made.call(session, &values);
        return AnySimulator{open, &session->simulation(), &session->loop()};
    };
    if (const Callback configure = callback("configure"))
        program.configure = [configure, type = &model->type](void* values, RunOptions& options) {
            options = configure.call<RunOptions>(ModelMemory{type, values}, RunOptions(options));
        };
    for (const auto& [name, extra] : {std::pair{"start", &program.start},
                                      {"events", &program.events},
                                      {"sources", &program.sources}})
        if (const Callback function = callback(name))
            *extra = [function](void* /*session*/) { function.call(); };
    program.monitors = monitors_of(monitors, callback("measure"), callback("converged"));

    const py::gil_scoped_release released;
    return run_program(static_cast<int>(arguments.size()), argv_of(arguments).data(), program,
                       defaults);
}

}  // namespace

void bind_program(py::module_& module) {
    py::class_<FlagVariable>(module, "FlagVariable")
        .def(py::init<std::string, std::string, decltype(FlagVariable::value)>())
        .def_readwrite("value", &FlagVariable::value);
    py::class_<RunOptions>(module, "RunOptions")
        .def_readwrite("size", &RunOptions::size)
        .def_readwrite("steps", &RunOptions::steps)
        .def_readwrite("until", &RunOptions::until)
        .def_readwrite("spacing", &RunOptions::spacing)
        .def_readwrite("origin", &RunOptions::origin)
        .def_readwrite("edges", &RunOptions::edges)
        .def_readwrite("dt", &RunOptions::dt)
        .def_readwrite("boundary", &RunOptions::boundary)
        .def_readwrite("seed", &RunOptions::seed)
        .def_readwrite("guard", &RunOptions::guard)
        .def_readwrite("members", &RunOptions::members)
        .def_readwrite("snapshot_every", &RunOptions::snapshot_every)
        .def_readwrite("monitor_every", &RunOptions::monitor_every)
        .def_readwrite("probe_every", &RunOptions::probe_every)
        .def_readwrite("image_every", &RunOptions::image_every)
        .def_readwrite("snapshot_interval", &RunOptions::snapshot_interval)
        .def_readwrite("monitor_interval", &RunOptions::monitor_interval)
        .def_readwrite("probe_interval", &RunOptions::probe_interval)
        .def_readwrite("image_interval", &RunOptions::image_interval)
        .def_readwrite("probes", &RunOptions::probes)
        .def_readwrite("probe_fields", &RunOptions::probe_fields)
        .def_readwrite("output", &RunOptions::output)
        .def_readwrite("description", &RunOptions::description)
        .def_readwrite("length_unit", &RunOptions::length_unit)
        .def_property_readonly(
            "restarting", [](const RunOptions& options) -> bool { return options.restarting; });
    bind_request(module);
    module.def("run", run_loaded);
    module.def("peek_flags", peek_flags);
}

}  // namespace halogen::python
