// A job's course, and its end.

#include <fmt/format.h>

#include <halogen/app/job/failure.hpp>
#include <halogen/app/job/job.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/simulators/stepping/stopwatch.hpp>

namespace halogen::detail {

Job::Job(const Communicator& ranks, const Program& program, Resolved resolved, Console& console,
         double started)
    : ranks_(ranks),
      program_(program),
      resolved_(std::move(resolved)),
      request_(resolved_.request),
      console_(console),
      started_(started) {}

int Job::run() {
    check_request();
    if (leave_finished_run()) return exit_done;
    make_simulator();
    add_outputs();

    const Goal goal = conclusion_.empty() ? request_.goal() : Goal{simulation_->step()};
    progress_.emplace(console_, *simulation_, goal);
    saved_at_ = wall_seconds();
    loop_->on_poll([this] { poll(); });
    loop_->run(goal);
    return interruption_.empty() ? finish() : stop_early();
}

bool Job::at_goal(const Clock& clock, Index step) const {
    const Goal goal = request_.goal();
    return step >= goal.step || (goal.time && step_reaching(clock, step, *goal.time) == step);
}

std::string Job::path_of(FileKind kind, Index step) const {
    return std::filesystem::path(request_.options.output) / file_name(kind, step);
}

void Job::save_checkpoint() {
    if (saved_step_ != simulation_->step()) {
        if (monitors_) monitors_->sync();
        checkpoints_->record(*simulation_);
    }
    saved_step_ = simulation_->step();
    saved_at_ = wall_seconds();
}

int Job::finish() {
    const Index step = simulation_->step();
    if (conclusion_.empty() && loop_->is_stopping()) conclusion_ = "event";
    simulation_->fields().check_finite();
    if (monitors_) monitors_->record_last();
    if (request_.writes()) {
        if (!conclusion_.empty()) simulation_->history().notes["ended"] = conclusion_;
        if (snapshots_->last_step() != step) snapshots_->record(*simulation_);
        // So that a job which may be submitted again finds that there is nothing to do.
        if (!request_.restart.empty() || request_.max_seconds > 0 ||
            request_.checkpoint_steps > 0 || request_.checkpoint_seconds > 0 ||
            checkpoints_->last_step() >= 0)
            save_checkpoint();
        snapshots_->finish(*simulation_);
        checkpoints_->finish(*simulation_);
    }
    report(conclusion_.empty() ? "finished" : conclusion_);
    if (conclusion_ == "converged") console_.say(fmt::format("converged at step {}", step));
    if (conclusion_ == "event") console_.say(fmt::format("the program ended at step {}", step));
    if (request_.writes()) console_.say("result: " + path_of(FileKind::snapshot, step));
    return exit_done;
}

int Job::stop_early() {
    const Index step = simulation_->step();
    const std::string stopped = fmt::format("stopped by {} at step {}", interruption_text_, step);
    if (!request_.writes()) {
        report(interruption_);
        console_.warn(stopped + ", and saved nothing, as --output is none");
        return exit_failed;
    }
    save_checkpoint();
    checkpoints_->finish(*simulation_);
    report(interruption_);
    console_.say(fmt::format("{}: saved {}; --restart {} continues", stopped,
                             path_of(FileKind::checkpoint, step), request_.options.output));
    if (inbox_)
        for (const SteeringInbox::Letter& letter : stop_requests_) inbox_->accept(letter, step);
    return exit_stopped_early;
}

void Job::report(const std::string& ended) {
    const Timing timing = loop_->timing();
    const double output = timing.output + polled_output_seconds_;
    // A rank without messages counts all else as computing.
    const double compute = std::min(timing.compute, timing.seconds - output);
    const Report report{.model = request_.schema().model,
                        .ended = ended,
                        .geometry = simulation_->geometry(),
                        .used = resources_used(ranks_, simulation_->info()),
                        .run = simulation_->info(),
                        .first_step = first_step_,
                        .last_step = simulation_->step(),
                        .time = simulation_->time(),
                        .seconds = ranks_.reduce(timing.seconds, MPI_MAX),
                        .total_seconds = wall_seconds() - started_,
                        .compute = Spread::of(ranks_, compute),
                        .halo = Spread::of(ranks_, timing.halos),
                        .output = Spread::of(ranks_, output),
                        .parameters = simulation_->model().parameters(),
                        .monitors = monitors_ ? monitors_->newest() : std::vector<Parameter>{}};
    console_.say(fmt::format("{} in {}: {}, at depth {}", counted(report.steps(), "step"),
                             duration_text(report.seconds), rate_text(report.rate()),
                             report.run.depth));
    if (!report.monitors.empty()) console_.say(monitors_->summary());
    ranks_.agree([&] {
        if (ranks_.rank() == 0 && !request_.report.empty()) write_report(request_.report, report);
    });
}

}  // namespace halogen::detail
