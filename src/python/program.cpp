// `run`, for a loaded model and Python's functions.

#include <cstring>

#include <halogen/app/flags/flag_names.hpp>
#include <halogen/app/flags/flags.hpp>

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

int run_loaded(const std::shared_ptr<LoadedModel>& model, std::vector<std::string> arguments,
               const GivenFlags& presets, const RunOptions& defaults,
               const std::vector<FlagVariable*>& variables, const MonitorList& monitors,
               const py::dict& functions) {
    const auto callback = [&](const char* name) { return Callback(functions[name]); };
    std::vector<HostFlag> flags;
    for (FlagVariable* one : variables)
        std::visit([&](auto& value) { flags.emplace_back(one->name, one->help, &value); },
                   one->value);
    Program program(model->type, model->sample.get(), defaults, flags);
    program.presets = presets;
    program.make = [model, made = callback("made")](const void* values, const Options& options) {
        const auto session = std::make_shared<Session>(model, values, options);
        const std::shared_ptr<Session> open(session.get(),
                                            [session](Session* own) { own->close(); });
        made.call(session);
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

    std::vector<char*> argv(arguments.size() + 1);
    std::ranges::transform(arguments, argv.begin(), [](std::string& word) { return word.data(); });
    const py::gil_scoped_release released;
    return run_program(static_cast<int>(arguments.size()), argv.data(), program);
}

}  // namespace

void bind_program(py::module_& module) {
    py::class_<FlagVariable>(module, "FlagVariable")
        .def(py::init<std::string, std::string, decltype(FlagVariable::value)>())
        .def_readonly("value", &FlagVariable::value);
    py::class_<RunOptions>(module, "RunOptions")
        .def(py::init<>())
        .def_readwrite("size", &RunOptions::size)
        .def_readwrite("steps", &RunOptions::steps)
        .def_readwrite("until", &RunOptions::until)
        .def_readwrite("spacing", &RunOptions::spacing)
        .def_readwrite("origin", &RunOptions::origin)
        .def_readwrite("dt", &RunOptions::dt)
        .def_readwrite("boundary", &RunOptions::boundary)
        .def_readwrite("seed", &RunOptions::seed)
        .def_readwrite("guard", &RunOptions::guard)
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
        .def_readonly("restarting", &RunOptions::restarting);
    module.def("run", run_loaded);
    module.def("is_reserved_flag", is_reserved_flag);
}

}  // namespace halogen::python
