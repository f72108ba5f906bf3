#include <filesystem>

#include <fmt/format.h>

#include <halogen/app/job/outputs.hpp>
#include <halogen/core/text.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/recorders/probes.hpp>
#include <halogen/io/writer/destination.hpp>
#include <halogen/io/writer/output_buffer.hpp>

namespace halogen::detail {

std::string output_path(const Request& request, FileKind kind, Index step) {
    return std::filesystem::path(request.options.output) / file_name(kind, step);
}

/// It leaves the last step to `finish`, which must write the last snapshot first: the run counts as
/// finished once that checkpoint exists.
class Outputs::PeriodicCheckpoints final : public Recorder {
public:
    explicit PeriodicCheckpoints(Outputs& outputs) : outputs_(outputs) {}
    Phase phase() const override { return Phase::checkpoint; }
    void record(RunView run) override {
        if (!outputs_.request_.at_goal(run.record) && !outputs_.loop_.is_stopping())
            outputs_.begin_checkpoint();
    }

private:
    Outputs& outputs_;
};

Outputs::Outputs(const Request& request, const MonitorType& monitors, const AnySimulator& simulator,
                 Console& console)
    : request_(request),
      monitor_type_(monitors),
      simulator_(simulator),
      simulation_(*simulator.simulation),
      loop_(*simulator.loop),
      console_(console) {
    if (!request_.writes()) return;
    folder_.emplace(simulation_.communicator(), request_.options.output,
                    std::make_shared<const PrintLine>(
                        [&console](const std::string& line) { console.say(line); }));
}

void Outputs::check_folder() const {
    if (folder_) on_rank_0(simulation_.communicator(), [&] { folder_->lock()->check(); });
}

void Outputs::claim_folder() {
    if (!request_.writes()) return;
    if (request_.output_buffer > 0) set_output_buffer(request_.output_buffer);
    check_folder();
    // Any job may be asked for a checkpoint, so none may share a folder with another run's.
    Recorder& checkpoints = checkpoints_.emplace(request_.options.output, request_.checkpoints);
    checkpoints.start(simulation_);
}

void Outputs::start() {
    if (request_.writes()) add_recorders();
    if (monitor_type_.measure != nullptr) add_monitors();
    saved_at_ = wall_seconds();
}

void Outputs::add_recorders() {
    const RunOptions& options = request_.options;
    snapshots_ = std::make_shared<Snapshots>(options.output, options.snapshots);
    // Bad options must be found before the first file takes the folder over from an earlier run.
    check_snapshot_options(simulation_, options.snapshots);
    // The first snapshot may be the last step's, which is too late to find an input in its way.
    const Destination checked(simulation_, options.output, snapshot_kind);
    if (const auto due = schedule_of(options.snapshot_every, options.snapshot_interval))
        loop_.add(*due, snapshots_);
    if (const auto due = schedule_of(options.image_every, options.image_interval)) {
        check_image_options(simulation_, options.images);
        loop_.add(*due, std::make_shared<Images>(options.output, options.images));
    }
    if (const auto due = schedule_of(options.probe_every, options.probe_interval);
        due && !options.probes.empty()) {
        const ProbeOptions chosen{options.probe_fields, options.probe_interpolation,
                                  request_.probe_names};
        check_probes(simulation_, options.probes, chosen);
        loop_.add(*due, std::make_shared<Probes>(options.output, options.probes, chosen));
    }
    if (request_.checkpoint_steps > 0)
        loop_.add(request_.checkpoint_steps, std::make_shared<PeriodicCheckpoints>(*this));
}

void Outputs::add_monitors() {
    const RunOptions& options = request_.options;
    const std::optional<Schedule> due = request_.monitor_schedule();
    monitors_.emplace(monitor_type_, simulator_, due, request_.writes() ? options.output : "");
    take_values(*monitors_);
    if (!due) return;
    loop_.add(*due, [this] {
        converged_ = monitors_->record();
        take_values(*monitors_);
        if (converged_) loop_.stop();
    });
}

void Outputs::take_values(const Monitors& monitors) {
    if (!monitors.newest().empty())
        measured_ = {simulation_.step(), monitors.newest(), monitors.summary()};
}

void Outputs::measure() {
    if (!monitors_ || measured_.step == simulation_.step()) return;
    Monitors without_file(monitor_type_, simulator_, std::nullopt, "");
    without_file.record_last();
    take_values(without_file);
}

void Outputs::note_change(const std::string& change) {
    const std::string line = fmt::format("step {}: {}", simulation_.step(), change);
    simulation_.history().notes["changes"] += line + "\n";
    saved_step_ = -1;
    console_.say(abridged(line));
}

void Outputs::save_snapshot() {
    simulation_.fields().check_finite();
    snapshots_->record(simulation_);
    snapshots_->finish(simulation_);
}

void Outputs::begin_checkpoint() {
    if (saved_step_ != simulation_.step()) {
        if (monitors_) monitors_->sync();
        checkpoints_->record(simulation_);
    }
    saved_step_ = simulation_.step();
    saved_at_ = wall_seconds();
}

void Outputs::save_checkpoint() {
    begin_checkpoint();
    checkpoints_->finish(simulation_);
}

void Outputs::finish(const std::string& conclusion) {
    simulation_.fields().check_finite();
    if (monitors_) {
        monitors_->record_last();
        take_values(*monitors_);
    }
    if (!request_.writes()) return;
    if (!conclusion.empty()) simulation_.history().notes["ended"] = conclusion;
    if (snapshots_->last_step() != simulation_.step()) snapshots_->record(simulation_);
    // So that a job which may be submitted again finds that there is nothing to do.
    if (!request_.restart.empty() || request_.max_seconds > 0 || request_.checkpoint_steps > 0 ||
        request_.checkpoint_seconds > 0 || checkpoints_->last_step() >= 0)
        begin_checkpoint();
    snapshots_->finish(simulation_);
    checkpoints_->finish(simulation_);
}

}  // namespace halogen::detail
