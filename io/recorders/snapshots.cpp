#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/history/kinds.hpp>
#include <halogen/io/recorders/snapshots.hpp>
#include <halogen/io/writer/save.hpp>

namespace halogen {

using namespace detail;

namespace {

SavePlan plan_for(RunView run, const SnapshotOptions& options) {
    const Geometry& grid = run.record.geometry;
    SavePlan plan{.kind = FileKind::snapshot,
                  .fields = chosen_fields(run.fields.schema(), options.fields),
                  .box = checked_box(grid, options.box.value_or(grid.box())),
                  .compression = options.compression};
    const std::vector<FieldInfo>& all = run.fields.schema().fields;
    if (const auto last = static_cast<int>(all.size()) - 1;
        all[last].name == active_field && std::ranges::count(plan.fields, last) == 0)
        plan.fields.push_back(last);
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

/// Equal for two plans that store the same cells.
std::string selection_text(SavePlan plan) {
    std::ranges::sort(plan.fields);
    return fmt::format("{} {} {} {}", plan.fields, position_text(plan.box.low, 3),
                       position_text(plan.box.high, 3), position_text(plan.stride, 3));
}

}  // namespace

struct Snapshots::Impl {
    std::string folder;
    SnapshotOptions options;
    Index last_step = -1;
    SavePlan plan{};
    std::optional<Destination> destination{};

    void open(RunView run) {
        if (destination && destination->serves(run)) return;
        if (destination) destination->queue().finish();
        plan = plan_for(run, options);
        destination.emplace(run, folder, snapshot_kind, selection_text(plan));
    }
};

Snapshots::Snapshots(std::string folder, SnapshotOptions options)
    : impl_(new Impl{std::move(folder), std::move(options)}) {}
Snapshots::Snapshots(Snapshots&&) noexcept = default;
Snapshots& Snapshots::operator=(Snapshots&&) noexcept = default;
Snapshots::~Snapshots() = default;

void detail::check_snapshot_options(RunView run, const SnapshotOptions& options) {
    plan_for(run, options);
}

void Snapshots::start(RunView run) {
    impl_->open(run);
    impl_->destination->set_scheduled();
    if (run.record.step == 0) record(run);
}

void Snapshots::record(RunView run) {
    impl_->open(run);
    Destination& destination = *impl_->destination;
    destination.make_way(run);
    save(run, destination, impl_->plan,
         [&destination, step = run.record.step, time = run.record.time()] {
             destination.history()->add_to_series(destination.writer().run, step, time);
         });
    impl_->last_step = run.record.step;
}

void Snapshots::finish(RunView /*run*/) {
    if (impl_->destination) impl_->destination->queue().finish();
}

Index Snapshots::last_step() const { return impl_->last_step; }

}  // namespace halogen
