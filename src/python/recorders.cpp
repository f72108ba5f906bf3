#include <halogen/io/recorders/averages.hpp>
#include <halogen/io/recorders/checkpoints.hpp>
#include <halogen/io/recorders/images.hpp>
#include <halogen/io/recorders/probes.hpp>
#include <halogen/io/recorders/snapshots.hpp>
#include <halogen/io/recorders/spectra.hpp>
#include <halogen/io/recorders/tracers.hpp>

#include "session.hpp"

namespace halogen::python {
namespace {

using Names = std::vector<std::string>;

/// It keeps the fields that it refers to, for as long as Python does.
struct HeldRecorder {
    std::shared_ptr<Simulation> simulation;
    std::shared_ptr<Recorder> recorder;

    template <class Kind>
    Kind& as() const {
        return dynamic_cast<Kind&>(*recorder);
    }
};

template <class Kind>
HeldRecorder held_by(const Session& session, Kind recorder) {
    return {session.hold(), std::make_shared<Kind>(std::move(recorder))};
}

}  // namespace

void bind_recorders(py::module_& module) {
    py::class_<HeldRecorder>(module, "Recorder")
        .def("every",
             [](const HeldRecorder& held, const Session& s, Interval interval) {
                 return s.loop().add(schedule_of(interval), held.recorder);
             })
        .def(
            "record", [](const HeldRecorder& held) { held.recorder->record(*held.simulation); },
            Released())
        .def(
            "finish", [](const HeldRecorder& held) { held.recorder->finish(*held.simulation); },
            Released())
        .def(
            "positions",
            [](const HeldRecorder& held) { return Bytes::of(held.as<Tracers>().positions()); },
            Released())
        .def(
            "spectrum",
            [](const HeldRecorder& held, const std::string& field) {
                return Bytes::of(held.as<Spectra>().values(field));
            },
            Released())
        .def(
            "moment",
            [](const HeldRecorder& held, const std::string& field, bool is_variance) {
                const Averages& averages = held.as<Averages>();
                return Bytes::of(is_variance ? averages.variance(field) : averages.mean(field));
            },
            Released())
        .def(
            "product",
            [](const HeldRecorder& held, const std::string& a, const std::string& b,
               bool is_centred) {
                const Averages& averages = held.as<Averages>();
                return Bytes::of(is_centred ? averages.covariance(a, b) : averages.product(a, b));
            },
            Released());

    module.def("Snapshots", [](const Session& s, const std::string& folder, const Names& fields,
                               std::optional<Box> box, Coord stride, int compression) {
        return held_by(s, Snapshots(folder, {fields, box, stride, compression}));
    });
    module.def("Checkpoints", [](const Session& s, const std::string& folder, int keep,
                                 const std::vector<Session*>& together) {
        CheckpointOptions options{keep};
        std::vector<std::shared_ptr<Simulation>> others;
        for (const Session* other : together)
            options.together.push_back(*others.emplace_back(other->hold()));
        // The loop may keep it for longer than Python keeps the others.
        const auto end = [others](Checkpoints* made) { delete made; };
        return HeldRecorder{s.hold(), {new Checkpoints(folder, std::move(options)), end}};
    });
    module.def("Tracers", [](const Session& s, const py::buffer& numbers, const Names& velocity,
                             double diffusivity, const std::string& folder, const Names& fields,
                             int store_every, const std::string& name) {
        const py::buffer_info buffer = numbers.request();
        const std::span points(static_cast<const Point*>(buffer.ptr), buffer.size / 3);
        const Tracers made({points.begin(), points.end()},
                           {velocity, diffusivity, folder, fields, store_every, name});
        return held_by(s, made);
    });
    module.def("Probes",
               [](const Session& s, const std::string& folder, const std::vector<Point>& points,
                  const Names& fields, Interpolation interpolation, const Names& names) {
                   return held_by(s, Probes(folder, points, {fields, interpolation, names}));
               });
    module.def("Images", [](const Session& s, const std::string& folder, const std::string& field,
                            std::optional<int> component, const std::string& slice,
                            const std::string& colormap, const std::string& range,
                            std::optional<int> member) {
        return held_by(s, Images(folder, {field, component, slice, colormap, range, member}));
    });
    module.def("Spectra",
               [](const Session& s, const std::string& file, const std::vector<double>& frequencies,
                  const Names& fields, std::optional<Box> box) {
                   return held_by(s, Spectra(file, frequencies, {fields, box}));
               });
    module.def(
        "Averages",
        [](const Session& s, const std::string& file, const Names& fields, std::optional<Box> box,
           const std::vector<std::array<std::string, 2>>& products,
           double from) { return held_by(s, Averages(file, {fields, box, products, from})); });
    module.def("read_points", read_points, Released());
}

}  // namespace halogen::python
