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
    // A restart may have taken --checkpoint-every over from an earlier job, and then ignores it.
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
    set_up();
    take_steps();
    const std::optional<Interruption>& interruption = listener_->interruption();
    return interruption ? stop_early(*interruption) : finish();
}

bool Job::leave_finished_run() {
    if (!resolved_.checkpoint) return false;
    FileHeader& header = resolved_.checkpoint->header;
    const Index step = header.record.step;
    if (resolved_.changes.empty()) conclusion_ = header.notes["ended"];
    if (conclusion_.empty() && !request_.at_goal(header.record)) return false;

    const auto exists = [&](const std::string& path) {
        std::error_code ignored;
        return ranks_.broadcast(ranks_.rank() == 0 && std::filesystem::exists(path, ignored));
    };
    const bool lacks_result = request_.writes() && step <= request_.goal().step &&
                              !exists(output_path(request_, FileKind::snapshot, step));
    if (lacks_result) return false;
    check_finished_run();
    console_.say(fmt::format("nothing to do: {} has {} at step {}", resolved_.checkpoint->path,
                             conclusion_ == "converged" ? "converged" : "finished", step));
    if (!request_.report.empty() && !exists(request_.report))
        reporter_.close_idle(conclusion_.empty() ? "finished" : conclusion_, header.record);
    return true;
}

// "Nothing to do" tells the user that the folder holds the result of this command, so it must.
void Job::check_finished_run() {
    const FoundCheckpoint& checkpoint = *resolved_.checkpoint;
    if (!resolved_.changes.empty())
        throw InputError(fmt::format(
            "{} has finished at step {}, so {} would have no effect: give a later goal, or start "
            "afresh in another folder",
            checkpoint.path, checkpoint.header.record.step, fmt::join(resolved_.changes, " ")));
    Request present = request_;
    std::erase_if(present.forcing,
                  [&](const FieldSource& input) { return is_missing(ranks_, input); });
    if (present.init.empty() && present.forcing.empty()) return;
    make_simulator();
    if (present.forcing.empty()) return;
    restore_checkpoint(simulation(), checkpoint);
    add_forcing(simulation(), nullptr, present, false);
}

void Job::make_simulator() {
    simulator_ = program_.make(request_.model, request_.simulator_options());
    for (const FieldSource& input : request_.forcing) simulation().note_forced(input.field);
    if (resolved_.checkpoint) require_same_init(simulation(), request_, *resolved_.checkpoint);
}

void Job::set_up() {
    make_simulator();
    reporter_.open(simulation());
    outputs_ = std::make_unique<Outputs>(request_, program_.monitors, simulator_, console_);
    reporter_.check_file();
    listener_ = std::make_unique<Listener>(program_, request_, simulator_, *outputs_, started_);

    if (resolved_.checkpoint) restore();
    adopt_history();
    const auto check_forcing = add_forcing(simulation(), &loop(), request_,
                                           !resolved_.checkpoint || !resolved_.changes.empty());
    const auto check_media = resolved_.checkpoint ? std::function([] {}) : start_afresh();
    check_forcing();
    // `sources` may read a forced medium, which has changed since the first job called it. So the
    // checkpoint's sources stay, unless something else that they could depend on has changed.
    const bool keeps_sources = resolved_.checkpoint && !resolved_.changes_model &&
                               !request_.forcing.empty() &&
                               !simulation().points().sources().empty();
    if (program_.sources && !keeps_sources)
        simulation().renew_sources([&] { simulator_.call_for_each_member(program_.sources); });
    if (program_.events) call([&] { program_.events(simulator_.object.get()); });
    check_media();
    outputs_->start();
}

// Without `start` or `events`, a medium that nothing fills has been refused before there was a
// grid.
std::function<void()> Job::start_afresh() {
    const FieldSet& fields = simulation().fields();
    std::map<int, Index> unfilled;
    if (simulation().model().type().medium == nullptr)
        for (const int field : fields.schema().fields_with(FieldRole::medium))
            unfilled[field] = fields.version(field);
    load_inputs(simulation(), request_);
    call([&] { simulator_.call_for_each_member(program_.start); });
    return [this, &fields, unfilled] {
        for (const auto& [field, version] : unfilled) {
            const std::string& name = fields.schema().fields[field].name;
            if (fields.version(field) == version &&
                std::ranges::count(request_.forcing, name, &FieldSource::field) == 0)
                throw InputError(unfilled_medium_text(name));
        }
    };
}

void Job::adopt_history() {
    Notes& notes = simulation().history().notes;
    notes.erase("ended");
    for (const auto& [name, text] : resolved_.notes) notes[name] = text;
    if (const std::string& unit = request_.options.length_unit; !unit.empty())
        notes["length_unit"] = unit;
    outputs_->claim_folder();
}

void Job::call(const std::function<void()>& extra) {
    const std::string job = simulation().history().job();
    extra();
    // It may have called `restart`, which brings another job's notes.
    if (job != simulation().history().job()) adopt_history();
}

void Job::restore() {
    restore_checkpoint(simulation(), *resolved_.checkpoint);
    console_.say(
        fmt::format("continuing {} from step {}", resolved_.checkpoint->path, simulation().step()));
    if (resolved_.changes.empty()) return;
    if (resolved_.changes_model)
        simulation().change_model([&](ModelInstance& model) { model = request_.model; },
                                  resolved_.new_dt);
    outputs_->note_change(fmt::format("restarted with {}", fmt::join(resolved_.changes, " ")));
}

void Job::take_steps() {
    const Goal goal = conclusion_.empty() ? request_.goal() : Goal{simulation().step()};
    loop().on_poll([this, progress = Progress(console_, simulation(), goal)]() mutable {
        // A run that is over ends normally, even if a stop has been requested.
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
    const std::string& folder = request_.options.output;
    console_.say(fmt::format("{}: saved {}; --restart {}{} continues", stopped,
                             output_path(request_, FileKind::checkpoint, step), folder,
                             folder == program_.defaults.output ? "" : " --output " + folder));
    listener_->confirm_stop();
    return exit_stopped_early;
}

void Job::report(const std::string& ended) {
    Timing timing = loop().timing();
    timing.output += listener_->busy_seconds();
    reporter_.close(ended, simulation(), timing, outputs_->measured());
}

}  // namespace halogen::detail
