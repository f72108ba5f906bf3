#include <map>

#include <fmt/format.h>

#include <halogen/io/output/save.hpp>
#include <halogen/io/pending_file.hpp>
#include <halogen/io/snapshots.hpp>
#include <halogen/io/stored_file.hpp>

namespace halogen {

using namespace detail;

namespace {

SavePlan plan_for(const State& state, const SnapshotOptions& options) {
    const Geometry& grid = state.geometry();
    SavePlan plan{.kind = FileKind::snapshot,
                  .fields = chosen_fields(state.schema(), options.fields),
                  .box = checked_box(grid, options.box.value_or(grid.box())),
                  .compression = options.compression};
    if (plan.box.empty())
        throw InputError(fmt::format("the snapshot's box from {} to {} holds no cells",
                                     position_text(plan.box.low, grid.dims),
                                     position_text(plan.box.high, grid.dims)));
    const bool uniform = options.stride.y == 0 && options.stride.z == 0;
    for (int axis = 0; axis < grid.dims; ++axis) {
        plan.stride[axis] = options.stride[uniform ? 0 : axis];
        if (plan.stride[axis] < 1)
            throw InputError(
                fmt::format("the snapshot's stride in {} is {}, but must be at least 1",
                            "xyz"[axis], plan.stride[axis]));
    }
    if (plan.compression < 0 || plan.compression > 9)
        throw InputError(fmt::format("the snapshot's compression is {}, but must be from 0 to 9",
                                     plan.compression));
    return plan;
}

}  // namespace

namespace detail {

/// The list of a run's snapshots that gives ParaView their times.
class SnapshotSeries {
public:
    /// Rewrites the list so that it ends with this snapshot.
    void add(const std::filesystem::path& folder, const std::string& run, Index step, double time) {
        if (times_.empty()) find_earlier(folder, run, step);
        times_.erase(times_.lower_bound(step), times_.end());
        times_[step] = time;
        std::string entries;
        for (const auto& [at, when] : times_)
            entries +=
                fmt::format(R"({}    {{"name": "{}", "time": {}}})", entries.empty() ? "" : ",\n",
                            file_name(FileKind::snapshot, at), when);
        replace_file(
            folder / "snapshot.hdf.series",
            "{\n  \"file-series-version\": \"1.0\",\n  \"files\": [\n" + entries + "\n  ]\n}\n");
    }

private:
    void find_earlier(const std::filesystem::path& folder, const std::string& run, Index step) {
        for (const ListedFile& listed : list_files(folder, FileKind::snapshot)) {
            if (listed.step >= step) break;
            if (const auto header = readable_header(listed.path); header && header->run == run)
                times_[listed.step] = header->settings.time();
        }
    }

    std::map<Index, double> times_;
};

}  // namespace detail

struct Snapshots::Impl {
    std::string folder;
    SnapshotOptions options;
    Index last_step = -1;
    SavePlan plan{};
    SnapshotSeries series{};  ///< The writer's, on rank 0.
    std::optional<Destination> destination{};

    void open(State& state) {
        if (destination) return;
        plan = plan_for(state, options);
        destination.emplace(state, folder);
    }
};

Snapshots::Snapshots(std::string folder, SnapshotOptions options)
    : impl_(new Impl{std::move(folder), std::move(options)}) {}
Snapshots::Snapshots(Snapshots&&) noexcept = default;
Snapshots& Snapshots::operator=(Snapshots&&) noexcept = default;
Snapshots::~Snapshots() = default;

void detail::check_snapshot_options(const State& state, const SnapshotOptions& options) {
    plan_for(state, options);
}

void Snapshots::start(State& state) {
    impl_->open(state);
    if (state.step() == 0) record(state);
}

void Snapshots::record(State& state) {
    impl_->open(state);
    save(state, *impl_->destination, impl_->plan,
         [self = impl_.get(), run = state.history.run, step = state.step(), time = state.time()] {
             self->series.add(self->folder, run, step, time);
         });
    impl_->last_step = state.step();
}

void Snapshots::finish(State& /*state*/) {
    if (impl_->destination) impl_->destination->queue().finish();
}

Index Snapshots::last_step() const { return impl_->last_step; }

}  // namespace halogen
