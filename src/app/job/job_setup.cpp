// What a job does before its first step.

#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/app/job/job.hpp>
#include <halogen/app/job/restart.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/input/load.hpp>
#include <halogen/io/recorders/probes.hpp>
#include <halogen/io/writer/output_buffer.hpp>

namespace halogen::detail {

void Job::check_request() const {
    const RunOptions& options = request_.options;
    const bool may_end = options.steps || options.until || request_.max_seconds > 0 ||
                         program_.events ||
                         (program_.monitors.converged != nullptr && options.monitor_every > 0);
    if (!may_end) throw InputError("the run has no end: give --steps or --until");
    if (options.until && !(*options.until >= 0))
        throw InputError(fmt::format("--until is {}, but time starts at 0", *options.until));
    // What a restart has taken over from earlier jobs is no contradiction.
    const bool saves =
        request_.max_seconds > 0 ||
        (!options.restarting && (request_.checkpoint_steps > 0 || request_.checkpoint_seconds > 0));
    if (saves && !request_.writes())
        throw InputError("--checkpoint-every and --max-time need a folder, but --output is none");
}

bool Job::leave_finished_run() {
    if (!resolved_.checkpoint) return false;
    FileHeader& header = resolved_.checkpoint->header;
    const Index step = header.record.step;
    if (resolved_.overrides.empty()) conclusion_ = header.notes["ended"];
    if (conclusion_.empty() && !at_goal(header.record.clock, step)) return false;

    const auto exists = [&](const std::string& path) {
        std::error_code ignored;
        return ranks_.broadcast(ranks_.rank() == 0 && std::filesystem::exists(path, ignored));
    };
    const bool lacks_result = request_.writes() && step <= request_.goal().step &&
                              !exists(path_of(FileKind::snapshot, step));
    if (lacks_result) return false;
    console_.say(fmt::format("nothing to do: {} has {} at step {}", resolved_.checkpoint->path,
                             conclusion_ == "converged" ? "converged" : "finished", step));
    if (request_.report.empty() || exists(request_.report)) return true;
    ranks_.agree([&] {
        if (ranks_.rank() != 0) return;
        write_report(request_.report, {.model = header.model,
                                       .ended = conclusion_.empty() ? "finished" : conclusion_,
                                       .geometry = header.record.geometry,
                                       .used = {ranks_.size()},
                                       .first_step = step,
                                       .last_step = step,
                                       .time = header.record.time(),
                                       .parameters = header.record.parameters});
    });
    return true;
}

void Job::make_simulator() {
    simulator_ = program_.make(request_.model.data(), request_.simulator_options());
    simulation_ = simulator_.simulation;
    loop_ = simulator_.loop;
    const ResourcesUsed used = resources_used(ranks_, simulation_->info());
    const int dims = request_.dims();
    console_.say(fmt::format(
        "{}, {} cells, on {}{}", request_.schema().model,
        size_text(simulation_->geometry().size, dims), used.text(),
        used.ranks > 1 ? ", split " + size_text(simulation_->info().layout, dims) : ""));
    if (!used.warning.empty()) console_.warn("warning: " + used.warning);

    if (request_.writes()) folder_.emplace(ranks_, request_.options.output);
    ranks_.agree([&] {
        if (ranks_.rank() != 0) return;
        if (!request_.report.empty()) check_report_path(request_.report);
        if (folder_) inbox_.emplace(request_.options.output);
    });
    if (resolved_.checkpoint) restore();
    first_step_ = simulation_->step();
    simulation_->history().notes["command"] = resolved_.command;
    simulation_->history().notes["flags"] = flags_text(resolved_.saved);

    if (request_.writes()) {
        if (request_.output_buffer > 0) set_output_buffer(request_.output_buffer);
        // Any job may be asked for a checkpoint, so none may share a folder with another run's.
        Recorder& checkpoints = checkpoints_.emplace(request_.options.output, request_.checkpoints);
        checkpoints.start(*simulation_);
        warn_of_later_checkpoints();
    }
    if (!resolved_.checkpoint) {
        for (const auto& [field, source] : request_.init) load(*simulation_, field, source);
        if (program_.start) program_.start(simulator_.object.get());
    }
    if (program_.events) program_.events(simulator_.object.get());
}

void Job::warn_of_later_checkpoints() {
    ranks_.agree([&] {
        if (ranks_.rank() != 0) return;
        const auto saved = list_files(request_.options.output, FileKind::checkpoint);
        later_checkpoints_ = !saved.empty() && saved.back().step > first_step_;
        if (later_checkpoints_)
            console_.warn(fmt::format("warning: this job's checkpoints will supersede the later {}",
                                      saved.back().path.string()));
    });
}

void Job::restore() {
    restore_checkpoint(*simulation_, *resolved_.checkpoint);
    simulation_->history().notes.erase("ended");
    console_.say(
        fmt::format("continuing {} from step {}", resolved_.checkpoint->path, simulation_->step()));
    if (resolved_.overrides.empty()) return;
    // What `prepare` derives must follow the new values, where the saved tables have replaced it.
    simulation_->set_dt(request_.options.dt);
    simulation_->change_model([](ModelInstance& /*model*/) {});
    note_change(fmt::format("restarted with {}", fmt::join(resolved_.overrides, " ")));
}

void Job::add_outputs() {
    const RunOptions& options = request_.options;
    if (request_.writes()) {
        snapshots_ = std::make_shared<Snapshots>(options.output, options.snapshots);
        // Bad options must not wait for the last step to be found.
        check_snapshot_options(*simulation_, options.snapshots);
        if (options.snapshot_every > 0) loop_->add(options.snapshot_every, snapshots_);
        if (options.image_every > 0)
            loop_->add(options.image_every,
                       std::make_shared<Images>(options.output, options.images));
        if (options.probe_every > 0 && !options.probes.empty())
            loop_->add(options.probe_every,
                       std::make_shared<Probes>(options.output, options.probes,
                                                ProbeOptions{options.probe_fields}));
        if (request_.checkpoint_steps > 0)
            loop_->add(request_.checkpoint_steps, std::make_shared<PeriodicCheckpoints>(*this));
    }
    if (program_.monitors.measure == nullptr) return;
    monitors_.emplace(program_.monitors, simulator_, options.monitor_every,
                      request_.writes() ? options.output + "/monitors.csv" : "",
                      later_checkpoints_);
    if (options.monitor_every > 0)
        loop_->add(options.monitor_every, [this] {
            if (!monitors_->record()) return;
            conclusion_ = "converged";
            loop_->stop();
        });
}

}  // namespace halogen::detail
