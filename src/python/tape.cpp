#include <deque>

#include <halogen/app/report/progress.hpp>
#include <halogen/simulators/gradients/reversal.hpp>
#include <halogen/simulators/planning/setup.hpp>
#include <halogen/solvers/poisson.hpp>

#include "session.hpp"

namespace halogen::python {
namespace {

/// For each Face: its rule's kind and value, and those of its entries, after their fields and
/// components.
py::list faces_of(const Boundaries& boundaries) {
    py::list faces;
    for (int face = 0; face < 6; ++face) {
        py::list entries;
        for (const auto& [field, component, where, rule] : boundaries.entries)
            if (where == face)
                entries.append(py::make_tuple(field, component, kind_name(rule.kind), rule.value));
        const auto [kind, value] = boundaries[face / 2][face % 2];
        faces.append(py::make_tuple(kind_name(kind), value, py::tuple(entries)));
    }
    return faces;
}

using Weights = std::tuple<std::shared_ptr<Recording>, Index, py::buffer>;
using Undoing = std::pair<std::shared_ptr<Session>, py::object>;

void take_back(const HeldTape& held, const Session& adjoint, const std::vector<Weights>& weights,
               const std::vector<Undoing>& changes, const py::object& is_interrupted,
               bool shows_progress) {
    std::vector<TraceWeights> traces;
    traces.reserve(weights.size());
    std::deque<py::buffer_info> buffers;
    for (const auto& [recording, first_step, rows] : weights)
        traces.emplace_back(recording, first_step, bytes_in(buffers.emplace_back(rows.request())));
    Reversal reversal{adjoint.simulation(), traces};
    for (const auto& [follower, undo] : changes)
        reversal.changes.push_back({follower ? &follower->simulation() : nullptr,
                                    [callback = Callback(undo)] { callback.call(); }});
    const Callback polls(is_interrupted);

    const py::gil_scoped_release released;
    Taping& tape = held.taping();
    Console console("halogen", adjoint.simulation().communicator().rank() == 0, !shows_progress);
    Progress progress(console, adjoint.simulation(), {tape.last_step() - tape.start().step});
    reversal.is_interrupted = [&] {
        progress.update({});
        return polls.call<bool>();
    };
    go_back(tape, reversal);
}

/// Of each run of steps in which the simulator had that source: its first step, and the source's.
py::list spells_of(const HeldTape& held, int field, const std::string& name,
                   std::optional<MemberRange> members) {
    py::list spells;
    for (const auto& [step, sources] : held.taping().sources()) {
        py::object found = py::none();
        for (const Source& source : sources)
            if (const auto samples = source.samples.bytes();
                source.field == field && source.options.name == name && source.members == members)
                found = py::make_tuple(source.first_step(), source.points,
                                       Bytes{{samples.begin(), samples.end()}});
        spells.append(py::make_tuple(step, found));
    }
    return spells;
}

}  // namespace

void bind_tape(py::module_& module) {
    module.def("faces", [](const std::string& boundary, int dims, bool has_function) {
        return faces_of(parse_boundary_option(boundary, dims, has_function));
    });
    py::class_<HeldTape>(module, "Tape")
        .def(py::init([](const Session& session, double memory) {
            const py::gil_scoped_release released;
            return HeldTape{session.model(), Tape(session.simulation(), memory)};
        }))
        .def(
            "end", [](HeldTape& held) { held.tape.end(); }, Released())
        .def(
            "require_whole", [](HeldTape& held) { held.taping().require_whole(); }, Released())
        .def("repeated_steps", [](const HeldTape& held) { return held.tape.repeated_steps(); })
        .def("first_step", [](const HeldTape& held) { return held.taping().start().step; })
        .def("last_step", [](const HeldTape& held) { return held.taping().last_step(); })
        .def("dt", [](const HeldTape& held) { return held.taping().start().clock.dt; })
        .def("seed", [](const HeldTape& held) { return held.taping().start().seed; })
        .def("grid", [](const HeldTape& held) { return held.taping().start().geometry; })
        .def("faces",
             [](const HeldTape& held) { return faces_of(held.taping().start().boundaries); })
        .def("poisson_faces",
             [](const HeldTape& held, const std::string& boundary, const std::string& u) {
                 return faces_of(poisson_faces(held.taping().start(), boundary, u));
             })
        .def(
            "models", [](const HeldTape& held) { return &held.taping().model(); },
            py::return_value_policy::reference)
        .def("spells", spells_of)
        .def(
            "read_first",
            [](const HeldTape& held, int field, int member) {
                const auto& [set, own] = held.taping().frames().first().at(field);
                return Bytes{set->gather(own, held.taping().start().geometry.box(),
                                         MemberRange::only(member))};
            },
            Released())
        .def(
            "assign",
            [](HeldTape& held, int field, const Subject& what) {
                return held.taping().make(field, [field, what](Simulation& simulation) {
                    simulation.cells().assign(field, what.operand());
                });
            },
            Released())
        .def("follower",
             [](const HeldTape& held, const std::shared_ptr<LoadedModel>& adjoint,
                const ModelInstance& values) {
                 const py::gil_scoped_release released;
                 return std::make_shared<Session>(adjoint, held.tape.follower(values));
             })
        .def("go_back", take_back);
}

}  // namespace halogen::python
