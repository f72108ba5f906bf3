#include <halogen/io/recorders/points/point_series.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen::detail {

PointSeries::PointSeries(RunView run, const std::string& folder, ProbeLayout layout,
                         std::function<void()> flush, bool keeps_present)
    : run_(run), destination_(run, folder, layout.file_name()) {
    layout.run = run.history.run;
    const Index kept = run.record.step > 0 ? destination_.last_kept_row(run) : -1;
    on_rank_0(run.fields.communicator(), [&] {
        file_.emplace(*destination_.lock(), std::move(layout));
        if (kept >= 0) file_->resume(keeps_present ? kept : std::min(kept, run.record.step - 1));
    });
    backlog_ = destination_.queue().add_backlog(std::move(flush));
}

void PointSeries::publish() {
    if (!unpublished_) return;
    destination_.make_way(run_);
    hand_on({}, true);
}

void PointSeries::hand_on(Readings records, bool publishes) {
    const NvtxRange range("halogen: queue probes");
    if (!file_) records = {};
    std::size_t bytes = 0;
    for (const auto& values : records.values) bytes += values.size();
    OutputQueue& queue = destination_.queue();
    queue.open_batch();
    queue.make_room(bytes);
    queue.push(
        [this, &queue, publishes, records = std::move(records)] {
            queue.agree([&] {
                if (file_) file_->append(records);
                if (file_ && publishes) file_->publish();
            });
        },
        bytes);
    queue.close_batch();
    unpublished_ = !publishes;
}

}  // namespace halogen::detail
