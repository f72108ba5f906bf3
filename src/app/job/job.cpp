#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/app/job/changes.hpp>
#include <halogen/app/job/failure.hpp>
#include <halogen/app/job/inputs.hpp>
#include <halogen/app/job/job.hpp>
#include <halogen/app/job/restart.hpp>
#include <halogen/app/report/progress.hpp>
#include <halogen/core/error.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/io/history/author.hpp>

namespace halogen::detail {
namespace {

void check_request(const Program& program, const Request& request) {
    const RunOptions& options = request.options;
    const bool may_end = options.steps || options.until || request.max_seconds > 0 ||
                         program.events ||
                         (program.monitors.converged != nullptr && request.monitor_schedule());
    if (!may_end) throw InputError("the run has no end: give --steps or --until");
    if (options.until && !(*options.until >= 0))
        throw InputError(fmt::format("--until is {}, but time starts at 0", *options.until));
    // What a restart has taken over from earlier jobs is no contradiction.
    const bool saves =
        request.max_seconds > 0 ||
        (!options.restarting && (request.checkpoint_steps > 0 || request.checkpoint_seconds > 0));
    if (saves && !request.writes())
        throw InputError("--checkpoint-every and --max-time need a folder, but --output is none");
}

}  // namespace

Job::Job(const Communicator& ranks, const Program& program, Resolved resolved, Console& console,
         double started)
    : ranks_(ranks),
      program_(program),
      resolved_(std::move(resolved)),
      request_(resolved_.request),
      console_(console),
      started_(started),
      reporter_(ranks, request_, console, started) {}

int Job::run() {
    check_request(program_, request_);
    if (leave_finished_run()) return exit_done;
    if (resolved_.checkpoint) check_overrides(resolved_, console_);
    set_up();
    take_steps();
    const std::optional<Interruption>& interruption = listener_->interruption();
    return interruption ? stop_early(*interruption) : finish();
}

bool Job::leave_finished_run() {
    if (!resolved_.checkpoint) return false;
    FileHeader& header = resolved_.checkpoint->header;
    const Index step = header.record.step;
    if (resolved_.overrides.empty()) conclusion_ = header.notes["ended"];
    if (conclusion_.empty() && !request_.at_goal(header.record)) return false;

    const auto exists = [&](const std::string& path) {
        std::error_code ignored;
        return ranks_.broadcast(ranks_.rank() == 0 && std::filesystem::exists(path, ignored));
    };
    const bool lacks_result = request_.writes() && step <= request_.goal().step &&
                              !exists(output_path(request_, FileKind::snapshot, step));
    if (lacks_result) return false;
    console_.say(fmt::format("nothing to do: {} has {} at step {}", resolved_.checkpoint->path,
                             conclusion_ == "converged" ? "converged" : "finished", step));
    if (!request_.report.empty() && !exists(request_.report))
        reporter_.close_idle(conclusion_.empty() ? "finished" : conclusion_, header.record);
    return true;
}

void Job::set_up() {
    simulator_ = program_.make(request_.model.data(), request_.simulator_options());
    reporter_.open(simulation());
    outputs_ = std::make_unique<Outputs>(request_, program_.monitors, simulator_, console_);
    reporter_.check_file();
    listener_ =
        std::make_unique<Listener>(program_, request_, simulator_, *outputs_, console_, started_);

    if (resolved_.checkpoint) restore();
    adopt_history();
    const auto check_forcing =
        add_forcing(simulation(), &loop(), request_,
                    !resolved_.checkpoint || !resolved_.overrides.empty(), console_);
    if (!resolved_.checkpoint) {
        load_inputs(simulation(), request_, console_);
        call(program_.start);
    }
    check_forcing();
    // It may read a forced medium, which is no longer as the first job saw it.
    const bool keeps_sources = resolved_.checkpoint && resolved_.overrides.empty() &&
                               !request_.forcing.empty() &&
                               !simulation().points().sources().empty();
    if (program_.sources && !keeps_sources)
        simulation().renew_sources([&] { call(program_.sources); });
    call(program_.events);
    outputs_->start();
}

void Job::adopt_history() {
    Notes& notes = simulation().history().notes;
    notes.erase("ended");
    notes["command"] = resolved_.command;
    notes["flags"] = flags_text(resolved_.saved);
    outputs_->claim_folder();
}

void Job::call(const std::function<void(void*)>& extra) {
    if (!extra) return;
    const Author before(simulation());
    extra(simulator_.object.get());
    // It may have called `restart`, which brings another job's notes.
    if (!before.is_writing(simulation())) adopt_history();
}

void Job::restore() {
    restore_checkpoint(simulation(), *resolved_.checkpoint);
    console_.say(
        fmt::format("continuing {} from step {}", resolved_.checkpoint->path, simulation().step()));
    if (resolved_.overrides.empty()) return;
    // What `prepare` derives must follow the new values, where the saved tables have replaced it.
    simulation().set_dt(request_.options.dt);
    simulation().change_model([](ModelInstance& /*model*/) {});
    outputs_->note_change(fmt::format("restarted with {}", fmt::join(resolved_.overrides, " ")));
    warn_of_kept_media(program_, request_, simulation(), resolved_.saved_record, console_);
}

void Job::take_steps() {
    const Goal goal = conclusion_.empty() ? request_.goal() : Goal{simulation().step()};
    loop().on_poll([this, progress = Progress(console_, simulation(), goal)]() mutable {
        // The run is over, whatever has been asked for.
        if (request_.at_goal(simulation().record()) || loop().is_stopping()) return;
        progress.update(outputs_->measured());
        listener_->poll();
        if (listener_->interruption()) loop().stop();
    });
    loop().run(goal);
}

int Job::finish() {
    const Index step = simulation().step();
    if (outputs_->converged()) conclusion_ = "converged";
    if (conclusion_.empty() && loop().is_stopping()) conclusion_ = "event";
    outputs_->finish(conclusion_);
    report(conclusion_.empty() ? "finished" : conclusion_);
    if (conclusion_ == "converged") console_.say(fmt::format("converged at step {}", step));
    if (conclusion_ == "event") console_.say(fmt::format("the program ended at step {}", step));
    if (request_.writes())
        console_.say("result: " + output_path(request_, FileKind::snapshot, step));
    return exit_done;
}

int Job::stop_early(const Interruption& interruption) {
    const Index step = simulation().step();
    const std::string stopped = fmt::format("stopped by {} at step {}", interruption.cause, step);
    if (request_.writes()) outputs_->save_checkpoint();
    outputs_->measure();
    report(interruption.kind);
    if (!request_.writes()) {
        console_.warn(stopped + ", and saved nothing, as --output is none");
        return exit_failed;
    }
    console_.say(fmt::format("{}: saved {}; --restart {} continues", stopped,
                             output_path(request_, FileKind::checkpoint, step),
                             request_.options.output));
    listener_->confirm_stop();
    return exit_stopped_early;
}

void Job::report(const std::string& ended) {
    Timing timing = loop().timing();
    timing.output += listener_->busy_seconds();
    reporter_.close(ended, simulation(), timing, outputs_->measured());
}

}  // namespace halogen::detail
