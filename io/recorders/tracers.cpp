#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/tracers/tracer_set.hpp>
#include <halogen/io/recorders/points/point_series.hpp>
#include <halogen/io/recorders/tracers.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen {

using namespace detail;

struct Tracers::Impl {
    TracerOptions options;
    TracerSet::Request request;
    std::shared_ptr<TracerSet> set{};

    void choose_fields(const Schema& schema) {
        if (options.store_every < 1)
            throw InputError(fmt::format("the tracers' store_every is {}, but must be positive",
                                         options.store_every));
        if (options.folder.empty() && !options.fields.empty())
            throw InputError("the tracers have fields to store, but no folder for their file");
        request.velocity.clear();
        for (const std::string& name : options.velocity)
            request.velocity.push_back(schema.find(name));
        if (!options.fields.empty()) request.sampled = chosen_fields(schema, options.fields);
    }

    /// Its first fields are the coordinates.
    ProbeLayout layout(RunView run, const TracerSet& tracers) const {
        const Schema& schema = run.fields.schema();
        ProbeLayout made{schema.model, "", run.record.geometry, Interpolation::linear, {}, {}, {}};
        made.members = run.record.members;
        made.tracers = std::ssize(request.points);
        made.key = tracers.key();
        for (int axis = 0; axis < schema.dims; ++axis) made.fields.push_back({{"xyz"[axis]}});
        for (const int field : request.sampled) {
            FieldInfo info = schema.fields[field];
            if (info.name == "step" || info.name == "time" || info.name == "tracer" ||
                std::ranges::count(made.fields, info.name, &FieldInfo::name) > 0)
                throw InputError(fmt::format(
                    "tracks.hdf cannot have the field '{}', as it has its own dataset of that name",
                    info.name));
            info.type = ScalarType::f64;
            made.fields.push_back(std::move(info));
        }
        return made;
    }

    Readings present(RunView run) const {
        Readings row{{run.record.step}, {run.record.time()}, {}};
        const auto add = [&](const std::vector<double>& values) {
            const auto bytes = std::as_bytes(std::span(values));
            row.values.emplace_back(bytes.begin(), bytes.end());
        };
        const std::vector<Point> positions = set->positions();
        std::vector<double> along(positions.size());
        for (int axis = 0; axis < run.record.geometry.dims; ++axis) {
            std::ranges::transform(positions, along.begin(), [&](Point at) { return at[axis]; });
            add(along);
        }
        for (const int field : request.sampled) add(set->values(run, field));
        return row;
    }
};

Tracers::Tracers(std::vector<Point> points, TracerOptions options) {
    TracerSet::Request request{std::move(points), {}, options.diffusivity, {}, options.name};
    impl_ = std::make_shared<Impl>(Impl{std::move(options), std::move(request)});
}

std::vector<Point> Tracers::positions() const {
    if (!impl_->set)
        throw Error(
            "the tracers have no positions until a run has begun, if only to the present step");
    return impl_->set->positions();
}

void Tracers::start(RunView run) {
    if (impl_->set) throw Error("one Tracers can be given to every only once");
    impl_->choose_fields(run.fields.schema());
    const auto set = std::make_shared<TracerSet>(run, impl_->request);
    if (!impl_->options.folder.empty())
        file_ = std::make_shared<PointSeries>(
            run, impl_->options.folder, impl_->layout(run, *set), [this] { file_->publish(); },
            set->is_continued());
    run.state.add(impl_->set = set);
    if (file_ && !set->is_continued()) file_->append(impl_->present(run));
}

void Tracers::record(RunView run) {
    const NvtxRange range("halogen: move tracers");
    impl_->set->update(run);
    if (file_ && impl_->set->updates() % impl_->options.store_every == 0)
        file_->append(impl_->present(run));
}

void Tracers::finish(RunView /*run*/) {
    if (!file_) return;
    file_->publish();
    file_->finish();
}

void Tracers::stop(RunView /*run*/) {
    file_.reset();
    impl_->set->stop();
}

}  // namespace halogen
