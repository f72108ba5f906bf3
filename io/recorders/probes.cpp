#include <cmath>
#include <optional>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/sampler.hpp>
#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/recorders/probe_file.hpp>
#include <halogen/io/recorders/probes.hpp>
#include <halogen/io/writer/destination.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen {

using namespace detail;

namespace {

/// Samples gather beside the grid until there are this many, or this many bytes of them.
constexpr Index batch_samples = 4096, batch_bytes = Index{8} << 20;

/// A point on a face between two cells is in the upper, also where rounding puts it just below.
Coord cell_at(const Geometry& grid, Point point) {
    constexpr double tolerance = 1e-6;
    Coord cell;
    for (int axis = 0; axis < grid.dims; ++axis) {
        const double place = (point[axis] - grid.origin[axis]) / grid.spacing[axis];
        if (!(place >= -tolerance && place <= grid.size[axis] + tolerance)) {
            throw InputError(
                fmt::format("the probe at {} is outside the grid, whose {} is from {} to {}",
                            position_text(point, grid.dims), "xyz"[axis], grid.origin[axis],
                            grid.origin[axis] + grid.size[axis] * grid.spacing[axis]));
        }
        cell[axis] = std::min(static_cast<int>(place + tolerance), grid.size[axis] - 1);
    }
    return cell;
}

ProbeLayout layout_for(RunView run, const std::vector<Point>& points,
                       const std::vector<int>& fields) {
    if (points.empty()) throw InputError("the probes have no points");
    if (std::ssize(points) > max_probes)
        throw InputError(fmt::format("there are {} probes, and the limit is {}: use snapshots",
                                     points.size(), max_probes));
    ProbeLayout layout{run.fields.schema().model, "", run.record.geometry, {}, {}};
    layout.cells.reserve(points.size());
    for (const Point point : points) layout.cells.push_back(cell_at(layout.grid, point));
    for (const int field : fields) {
        const std::string& name =
            layout.fields.emplace_back(run.fields.schema().fields[field]).name;
        if (name == "step" || name == "time" || name == "probe")
            throw InputError(fmt::format(
                "the field '{}' cannot be probed: probes.hdf has its own dataset of that name",
                name));
    }
    return layout;
}

}  // namespace

struct Probes::Impl {
    std::string folder;
    std::vector<Point> points;
    ProbeOptions options;
    std::optional<Sampler> sampler{};
    OutputQueue::Backlog backlog{};
    Index capacity = 0;
    Index last_step = -1;
    bool unpublished = true;
    ProbeRecords gathered{};
    std::optional<Destination> destination{};
    std::optional<ProbeFile> file{};  ///< The writer's, on rank 0.

    // Tasks use `file`, which must go before the folder is given up.
    ~Impl() {
        if (destination) destination->queue().wait();
    }

    void open(RunView run) {
        if (sampler) return;
        const Communicator& ranks = run.fields.communicator();
        const std::vector<int> fields = chosen_fields(run.fields.schema(), options.fields);
        ProbeLayout layout = layout_for(run, points, fields);
        file.reset();
        destination.emplace(ranks, folder, Claim{Author(run), probes_file_name});
        layout.run = run.history.run;
        // The records of a branch that had been abandoned must first come back.
        const Index kept = destination->kept_until();
        const bool revives = kept < run.history.restart_step;
        if (revives) destination->make_way(run.record.step);
        on_rank_0(ranks, [&] {
            file.emplace(*destination->lock(), layout);
            if (run.record.step > 0)
                last_step = file->resume(std::min(run.record.step, revives ? no_end : kept));
        });
        last_step = ranks.broadcast(last_step);
        Index sample_bytes = 0;
        for (const FieldInfo& field : layout.fields)
            sample_bytes += field.cell_bytes() * std::ssize(points);
        capacity = std::clamp<Index>(batch_bytes / sample_bytes, 1, batch_samples);
        sampler.emplace(run.fields, layout.cells, fields, static_cast<int>(capacity));
        backlog = destination->queue().add_backlog([this] { flush(); });
    }

    void flush() {
        if (unpublished) hand_on(true);
    }

    void hand_on(bool publish) {
        const NvtxRange range("halogen: drain probes");
        if (publish) destination->make_way(last_step);
        ProbeRecords records = std::exchange(gathered, {});
        if (!records.steps.empty()) records.values = sampler->drain();
        if (!file) records = {};
        std::size_t bytes = 0;
        for (const auto& values : records.values) bytes += values.size();
        OutputQueue& queue = destination->queue();
        queue.open_batch();
        queue.make_room(bytes);
        queue.push(
            [this, &queue, publish, records = std::move(records)] {
                queue.agree([&] {
                    if (file) file->append(records);
                    if (file && publish) file->publish();
                });
            },
            bytes);
        queue.close_batch();
        unpublished = !publish;
    }
};

Probes::Probes(std::string folder, std::vector<Point> points, ProbeOptions options)
    : impl_(new Impl{std::move(folder), std::move(points), std::move(options)}) {}
Probes::Probes(Probes&&) noexcept = default;
Probes& Probes::operator=(Probes&&) noexcept = default;
Probes::~Probes() = default;

void detail::check_probes(RunView run, const std::vector<Point>& points,
                          const ProbeOptions& options) {
    layout_for(run, points, chosen_fields(run.fields.schema(), options.fields));
}

void Probes::start(RunView run) {
    impl_->open(run);
    if (run.record.step == 0) record(run);
}

void Probes::record(RunView run) {
    Impl& self = *impl_;
    self.open(run);
    if (run.record.step <= self.last_step) return;
    self.sampler->sample();
    self.last_step = run.record.step;
    self.gathered.steps.push_back(run.record.step);
    self.gathered.times.push_back(run.record.time());
    self.unpublished = true;
    if (std::ssize(self.gathered.steps) == self.capacity) self.hand_on(false);
}

void Probes::finish(RunView /*run*/) {
    if (!impl_->sampler) return;
    impl_->flush();
    impl_->destination->queue().finish();
}

}  // namespace halogen
