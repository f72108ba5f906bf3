#include <optional>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/io/recorders/points/point_series.hpp>
#include <halogen/io/recorders/probes.hpp>

namespace halogen {

using namespace detail;

namespace {

ProbeLayout layout_for(RunView run, const std::vector<Point>& points,
                       const std::vector<int>& fields, Interpolation interpolation) {
    if (points.empty()) throw InputError("the probes have no points");
    if (const Index count = std::ssize(points) * run.record.stack().count(); count > max_points)
        throw InputError(fmt::format("there are {} probes, and the limit is {}: use snapshots",
                                     count, max_points));
    ProbeLayout layout{
        run.fields.schema().model, "", run.record.geometry, interpolation, points, {}, {}};
    layout.members = run.record.members;
    const PointWeights holders({.geometry = layout.grid, .clock = {}}, {}, points,
                               Interpolation::nearest, "probe");
    layout.cells.reserve(points.size());
    for (Index i = 0; i < holders.points(); ++i) layout.cells.push_back(holders.bounds(i).low);
    for (const int field : fields) {
        const FieldInfo& info = layout.fields.emplace_back(run.fields.schema().fields[field]);
        check_interpolation(info, interpolation);
        if (info.name == "step" || info.name == "time" || info.name == "probe")
            throw InputError(fmt::format(
                "the field '{}' cannot be probed: probes.hdf has its own dataset of that name",
                info.name));
    }
    return layout;
}

}  // namespace

struct Probes::Impl final : Gauge {
    std::string folder;
    std::vector<std::string> names, stations;
    std::vector<Point> points;
    Request asked;  ///< It has the points of one member after another.
    std::function<Index(const Clock&, Index)> next = [](const Clock& /*clock*/, Index step) {
        return step + 1;
    };
    std::optional<RunView> started;
    std::optional<PointSeries> series;

    Impl(std::string where, std::vector<Point> places, ProbeOptions options)
        : folder(std::move(where)),
          names(std::move(options.fields)),
          stations(std::move(options.names)),
          points(std::move(places)),
          asked{{}, {}, options.interpolation, true} {}

    void open(RunView run) {
        asked.fields = chosen_fields(run.fields.schema(), names);
        ProbeLayout layout = layout_for(run, points, asked.fields, asked.interpolation);
        if (!stations.empty() && stations.size() != points.size())
            throw InputError(
                fmt::format("there are {} names for {} probes", stations.size(), points.size()));
        asked.points = points;
        if (run.record.members > 0) asked = asked.in_each(run.record.stack().all());
        layout.names = stations;
        series.emplace(run, folder, std::move(layout), [this] { flush(); });
    }

    const Request& request() const override { return asked; }
    Index next_step(const Clock& clock, Index step) const override { return next(clock, step); }
    void take(Readings readings) override { series->append(std::move(readings)); }

    void flush() {
        if (!started) return;
        started->points.flush();
        series->publish();
    }
};

Probes::Probes(std::string folder, std::vector<Point> points, ProbeOptions options)
    : impl_(std::make_shared<Impl>(std::move(folder), std::move(points), std::move(options))) {}
Probes::Probes(Probes&&) noexcept = default;
Probes& Probes::operator=(Probes&&) noexcept = default;
Probes::~Probes() = default;

void detail::check_probes(RunView run, const std::vector<Point>& points,
                          const ProbeOptions& options) {
    layout_for(run, points, chosen_fields(run.fields.schema(), options.fields),
               options.interpolation);
}

bool Probes::takes_schedule(const std::function<Index(const Clock&, Index)>& next) {
    impl_->next = next;
    return true;
}

void Probes::start(RunView run) {
    impl_->open(run);
    run.points.add(impl_, run.record.step == 0);
    impl_->started.emplace(run);
}

void Probes::record(RunView run) { run.points.read_now(*impl_); }

void Probes::finish(RunView /*run*/) {
    if (!impl_->started) return;
    impl_->flush();
    impl_->series->finish();
}

// The simulator reads a gauge for as long as that lives.
void Probes::stop(RunView /*run*/) {
    impl_ = std::make_shared<Impl>(
        impl_->folder, impl_->points,
        ProbeOptions{impl_->names, impl_->asked.interpolation, impl_->stations});
}

}  // namespace halogen
