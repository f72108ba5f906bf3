#include "session.hpp"

#include <halogen/app/job/restart.hpp>
#include <halogen/app/report/progress.hpp>
#include <halogen/fields/points/source.hpp>
#include <halogen/fields/points/traces.hpp>
#include <halogen/io/input/load.hpp>
#include <halogen/simulators/loop/rank_checks.hpp>
#include <halogen/simulators/settings.hpp>

namespace halogen::python {

namespace {

/// It runs the model's code, which must so stay loaded.
std::shared_ptr<Simulation> simulation_of(const std::shared_ptr<LoadedModel>& model,
                                          const auto&... arguments) {
    return {new Simulation(arguments...), [model](Simulation* simulation) { delete simulation; }};
}

}  // namespace

Session::Session(const std::shared_ptr<LoadedModel>& model, const ModelInstance& values,
                 const Options& options)
    : model_(model),
      simulation_(simulation_of(model, values, options)),
      loop_(std::make_unique<EventLoop>(*simulation_)) {
    require_same_derived();
}

Session::Session(const std::shared_ptr<LoadedModel>& model, const Follower& follower)
    : model_(model),
      simulation_(simulation_of(model, follower)),
      loop_(std::make_unique<EventLoop>(*simulation_)) {}

void Session::require_same_derived() const {
    const MemberRange chosen = simulation().cells().chosen();
    SharedValues values(simulation().communicator());
    for (int member = chosen.first; member < chosen.end; ++member) {
        const auto* bytes = static_cast<const std::byte*>(simulation().model().data(member));
        for (const FieldInfo& number : model_->derived)
            values.add("the derived value " + number.name,
                       Scalar::at(number.type, bytes + number.member_offset).text());
    }
    values.require_same();
}

const std::shared_ptr<Simulation>& Session::hold() const {
    if (!simulation_) throw Error("the simulator has been closed");
    return simulation_;
}

namespace {

struct Saved {
    std::shared_ptr<LoadedModel> model;
    std::shared_ptr<const SavedRun> run;
};

bool run_session(Session& session, std::optional<Index> step, std::optional<double> time,
                 const py::object& done, Index check_every, const py::object& is_interrupted,
                 bool shows_progress) {
    const Callback asks(done), polls(is_interrupted);
    const py::gil_scoped_release released;
    EventLoop& loop = session.loop();
    const Goal goal{step.value_or(never), time};
    Console console("halogen", session.simulation().communicator().rank() == 0, !shows_progress);
    Progress progress(console, session.simulation(), goal);
    const std::shared_ptr<EventLoop> polled(&loop, [](EventLoop* own) { own->on_poll({}); });
    loop.on_poll([&] {
        progress.update({});
        if (polls.call<bool>()) loop.stop();
    });
    return loop.run(goal, asks ? [&] { return asks.call<bool>(); } : std::function<bool()>(),
                    check_every);
}

/// The request has the points of one member after another.
Gauge::Request with_members(Gauge::Request request, std::optional<MemberRange> members) {
    if (members)
        request.members =
            members_of_points(*members, std::ssize(request.points) / members->count());
    return request;
}

void bind_stepping(py::class_<Session, std::shared_ptr<Session>>& session) {
    session.def("close", &Session::close, Released())
        .def("loaded", &Session::model)
        .def("grid", [](Session& s) { return s.simulation().geometry(); })
        .def("step", [](Session& s) { return s.simulation().step(); })
        .def("time", [](Session& s) { return s.simulation().time(); })
        .def("dt", [](Session& s) { return s.simulation().clock().dt; })
        .def("rank", [](Session& s) { return s.simulation().communicator().rank(); })
        .def("communicator",
             [](Session& s) { return MPI_Comm_c2f(s.simulation().communicator().handle()); })
        .def("owned", [](Session& s) { return s.simulation().cells().owned(); })
        .def("members", [](Session& s) { return s.simulation().record().members; })
        .def("chosen", [](Session& s) { return s.simulation().cells().chosen(); })
        .def("is_in_each_member",
             [](Session& s) { return s.simulation().cells().is_in_each_member(); })
        .def("value_key",
             [](Session& s, const std::string& name) {
                 return s.simulation().cells().value_key(name);
             })
        .def("value_suffix", [](Session& s) { return s.simulation().cells().value_suffix(); })
        .def("each_member",
             [](Session& s, const py::object& work) {
                 const Callback callback(work);
                 const py::gil_scoped_release released;
                 s.simulation().cells().each_member([&](int member) { callback.call(member); });
             })
        .def("is_on_device", [](Session& s) { return s.simulation().space() == Space::device; })
        .def("values", [](Session& s) { return s.simulation().values(); })
        .def("set_value", [](Session& s, const std::string& name,
                             double value) { s.simulation().values()[name] = value; })
        .def(
            "models", [](Session& s) { return &s.simulation().model(); },
            py::return_value_policy::reference)
        .def(
            "note_settings",
            [](Session& s, const ModelInstance& given, const std::vector<std::string>& at_default) {
                note_settings(s.simulation(), given, [&](const Parameter& parameter) {
                    return std::ranges::count(at_default, parameter.name) > 0;
                });
            })
        .def("change_model",
             [](Session& s, const py::object& change) {
                 const Callback callback(change);
                 const py::gil_scoped_release released;
                 s.simulation().change_model([&](ModelInstance& copy) { callback.call(&copy); });
                 s.require_same_derived();
             })
        .def(
            "set_dt", [](Session& s, double dt) { s.simulation().set_dt(dt); }, Released())
        .def("every",
             [](Session& s, Interval interval, const py::object& event) {
                 return s.loop().add(schedule_of(interval),
                                     [callback = Callback(event)] { callback.call(); });
             })
        .def("run", run_session)
        .def("stop", [](Session& s) { s.loop().stop(); })
        .def(
            "save", [](Session& s) { return Saved{s.model(), s.simulation().save()}; }, Released())
        .def(
            "restore",
            [](Session& s, const Saved& saved, Index step) {
                s.loop().require_unrecorded(step);
                s.simulation().restore(saved.run.get());
            },
            Released())
        .def(
            "reset",
            [](Session& s, std::optional<std::uint64_t> seed) {
                s.loop().require_unrecorded(0);
                s.simulation().reset(seed);
            },
            Released())
        .def(
            "restart",
            [](Session& s, const std::string& path, const std::vector<Session*>& together) {
                require_restartable(s.loop());
                std::vector<Simulation*> partners;
                for (const Session* other : together) {
                    require_restartable(other->loop());
                    partners.push_back(&other->simulation());
                }
                return restart(s.simulation(), path, partners);
            },
            Released());
}

void bind_cells(py::class_<Session, std::shared_ptr<Session>>& session) {
    session
        .def("checked_box",
             [](Session& s, Box box) { return checked_box(s.simulation().geometry(), box); })
        .def(
            "read",
            [](Session& s, int field, Box box) {
                return Bytes{s.simulation().cells().read(field, box)};
            },
            Released())
        .def("write",
             [](Session& s, int field, Box box, const py::buffer& values) {
                 const py::buffer_info info = values.request();
                 const py::gil_scoped_release released;
                 s.simulation().cells().write(field, box, info.ptr, info.size);
             })
        .def(
            "copy",
            [](Session& s, int field, Session& other, int from, std::optional<Box> box,
               std::optional<Box> from_box) {
                s.simulation().cells().copy(field, other.simulation().cells(), from, box, from_box);
            },
            Released())
        .def(
            "load",
            [](Session& s, const std::string& field, const std::string& source,
               const LoadOptions& options) { load(s.simulation(), field, source, options); },
            Released())
        .def(
            "reduce",
            [](Session& s, Reduction kind, const Subject& what, std::optional<Box> box) {
                return s.simulation().cells().reduce_each(kind, what.operand(), box);
            },
            Released())
        .def(
            "reduce_along",
            [](Session& s, Reduction kind, const Subject& what, Vec<bool> axes,
               std::optional<Box> box) {
                return Bytes::of(s.simulation().cells().reduce(kind, what.operand(),
                                                               Along{axes.x, axes.y, axes.z, box}));
            },
            Released())
        .def(
            "assign",
            [](Session& s, int field, const Subject& what) {
                s.simulation().cells().assign(field, what.operand());
            },
            Released())
        .def("inject",
             [](Session& s, int field, std::vector<Point> points, const py::buffer& samples,
                Interpolation interpolation, std::optional<Index> first_step,
                const std::string& name, std::optional<MemberRange> members) {
                 Source source{field,
                               std::move(points),
                               TableBytes(bytes_in(samples.request())),
                               {interpolation, first_step, name},
                               members};
                 const py::gil_scoped_release released;
                 s.simulation().inject(std::move(source));
             })
        .def(
            "record",
            [](Session& s, int field, std::vector<Point> points, Interpolation interpolation,
               std::optional<MemberRange> members) {
                return Recording::start(
                    s.simulation(),
                    with_members({{field}, std::move(points), interpolation, false}, members));
            },
            Released())
        .def(
            "sample",
            [](Session& s, int field, std::vector<Point> points, Interpolation interpolation,
               std::optional<MemberRange> members) {
                return Bytes{sample(
                    s.simulation(),
                    with_members({{field}, std::move(points), interpolation, true}, members))};
            },
            Released());
}

void bind_options(py::module_& module) {
    py::enum_<Backend>(module, "Backend")
        .value("auto", Backend::automatic)
        .value("cpu", Backend::cpu)
        .value("cuda", Backend::cuda);
    py::enum_<Transport>(module, "Transport")
        .value("auto", Transport::automatic)
        .value("staged", Transport::staged)
        .value("direct", Transport::direct)
        .value("peer", Transport::peer)
        .value("nccl", Transport::nccl);
    py::class_<Options>(module, "Options")
        .def(py::init<>())
        .def_readwrite("size", &Options::size)
        .def_readwrite("spacing", &Options::spacing)
        .def_readwrite("origin", &Options::origin)
        .def_readwrite("edges", &Options::edges)
        .def_readwrite("dt", &Options::dt)
        .def_readwrite("boundary", &Options::boundary)
        .def_readwrite("seed", &Options::seed)
        .def_readwrite("guard", &Options::guard)
        .def_readwrite("backend", &Options::backend)
        .def_readwrite("threads", &Options::threads)
        .def_readwrite("depth", &Options::depth)
        .def_readwrite("ranks", &Options::ranks)
        .def_readwrite("transport", &Options::transport)
        .def_readwrite("balance_every", &Options::balance_every)
        .def_readwrite("device", &Options::device)
        .def_property(
            "communicator", [](const Options& own) { return MPI_Comm_c2f(own.communicator); },
            [](Options& own, MPI_Fint handle) { own.communicator = MPI_Comm_f2c(handle); });
    py::class_<LoadOptions>(module, "LoadOptions")
        .def(py::init<>())
        .def_readwrite("record", &LoadOptions::record)
        .def_readwrite("box", &LoadOptions::box)
        .def_readwrite("missing", &LoadOptions::missing)
        .def_readwrite("pad", &LoadOptions::pad)
        .def_readwrite("length_unit", &LoadOptions::length_unit)
        .def_readwrite("ignore_coordinates", &LoadOptions::ignore_coordinates);
}

}  // namespace

void bind_session(py::module_& module) {
    py::enum_<Reduction>(module, "Reduction")
        .value("sum", Reduction::sum)
        .value("count", Reduction::count)
        .value("norm1", Reduction::norm1)
        .value("norm2", Reduction::norm2)
        .value("min", Reduction::min)
        .value("max", Reduction::max)
        .value("norm_max", Reduction::norm_max);
    py::enum_<Interpolation>(module, "Interpolation")
        .value("nearest", Interpolation::nearest)
        .value("linear", Interpolation::linear)
        .value("sinc", Interpolation::sinc);
    py::class_<Subject>(module, "Subject").def(py::init<int, const Derived*, std::string>());
    py::class_<MemberRange>(module, "MemberRange")
        .def_readonly("first", &MemberRange::first)
        .def_readonly("end", &MemberRange::end);
    bind_options(module);
    py::class_<EventHandle>(module, "EventHandle")
        .def("remove", &EventHandle::remove, Released())
        .def("is_active", &EventHandle::is_active);
    const py::class_<Saved> saved(module, "Saved");
    py::class_<Recording, std::shared_ptr<Recording>>(module, "Recording")
        .def(
            "values", [](Recording& recording) { return Bytes{recording.values()}; }, Released())
        .def(
            "bytes", [](Recording& recording) { return recording.values().size(); }, Released())
        .def("first_step", &Recording::first_step)
        .def(
            "kept",
            [](Recording& recording) {
                recording.values();
                return std::make_shared<Recording>(recording);
            },
            Released());

    py::class_<Session, std::shared_ptr<Session>> session(module, "Session");
    session.def(py::init([](const std::shared_ptr<LoadedModel>& model, const ModelInstance& values,
                            const Options& options) {
        const py::gil_scoped_release released;
        return std::make_shared<Session>(model, values, options);
    }));
    session.def("is_on_gpu",
                [](const Session& s) { return s.simulation().space() == Space::device; });
    bind_stepping(session);
    bind_cells(session);
}

}  // namespace halogen::python
