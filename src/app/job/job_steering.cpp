// What reaches a job from outside while it steps: signals, the wall clock and `halogen steer`.

#include <fmt/format.h>

#include <halogen/app/job/job.hpp>
#include <halogen/app/job/signals.hpp>
#include <halogen/core/error.hpp>
#include <halogen/simulators/stepping/stopwatch.hpp>

namespace halogen::detail {

void Job::poll() {
    // The run is over, whatever has been asked for.
    if (at_goal(simulation_->clock(), simulation_->step()) || loop_->is_stopping()) return;
    progress_->update(monitors_ ? monitors_->summary() : "");

    const auto passed = [&](double seconds, double since) {
        return seconds > 0 && wall_seconds() - since >= seconds ? 1 : 0;
    };
    std::vector<SteeringInbox::Letter> letters;
    if (inbox_) letters = inbox_->take();
    std::array news{StopSignals::received(), passed(request_.max_seconds, started_),
                    passed(request_.checkpoint_seconds, saved_at_),
                    static_cast<int>(letters.size())};
    ranks_.reduce(std::span<int>(news), MPI_MAX);
    const auto [signal, out_of_time, checkpoint_due, letter_count] = news;

    const double start = wall_seconds();
    letters.resize(letter_count);
    for (SteeringInbox::Letter& letter : letters) {
        letter.text = ranks_.broadcast(letter.text);
        obey(letter);
    }
    if (signal != 0) {
        interruption_ = "signal";
        interruption_text_ = StopSignals::name(signal);
    } else if (out_of_time != 0) {
        interruption_ = "max-time";
        interruption_text_ = "--max-time";
    }
    if (!interruption_.empty())
        loop_->stop();
    else if (checkpoint_due != 0 && checkpoints_)
        save_checkpoint();
    polled_output_seconds_ += wall_seconds() - start;
}

void Job::obey(const SteeringInbox::Letter& letter) {
    using enum SteeringRequest::Action;
    const SteeringRequest request = SteeringRequest::parse(letter.text);
    switch (request.action) {
        case set:
            try {
                simulation_->change_model([&](ModelInstance& model) {
                    std::string name = request.name;
                    std::ranges::replace(name, '-', '_');
                    model.set_parameter(name, request.value);
                });
            } catch (const Error& error) {
                if (inbox_) inbox_->refuse(letter, error.what());
                return;
            }
            note_change(letter.text);
            break;
        case snapshot:
            simulation_->fields().check_finite();
            snapshots_->record(*simulation_);
            snapshots_->finish(*simulation_);
            break;
        case checkpoint:
            save_checkpoint();
            checkpoints_->finish(*simulation_);
            break;
        case stop:
            interruption_ = "steered";
            interruption_text_ = "halogen steer";
            stop_requests_.push_back(letter);  // It is answered once the checkpoint is durable.
            return;
    }
    if (inbox_) inbox_->accept(letter, simulation_->step());
}

void Job::note_change(const std::string& change) {
    const std::string line = fmt::format("step {}: {}", simulation_->step(), change);
    simulation_->history().notes["changes"] += line + "\n";
    saved_step_ = -1;
    console_.say(line);
}

}  // namespace halogen::detail
