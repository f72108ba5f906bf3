#include <halogen/app/job/listener.hpp>
#include <halogen/app/job/signals.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/wall_clock.hpp>

namespace halogen::detail {

Listener::Listener(const Program& program, const Request& request, const AnySimulator& simulator,
                   Outputs& outputs, double started)
    : program_(program),
      request_(request),
      simulator_(simulator),
      simulation_(*simulator.simulation),
      outputs_(outputs),
      started_(started) {
    const Communicator& ranks = simulation_.communicator();
    ranks.agree([&] {
        if (ranks.rank() == 0 && request_.writes()) inbox_.emplace(request_.options.output);
    });
}

void Listener::poll() {
    const Communicator& ranks = simulation_.communicator();
    const auto passed = [&](double seconds, double since) {
        return seconds > 0 && wall_seconds() - since >= seconds ? 1 : 0;
    };
    // If the folder has been replaced, the requests in it are meant for another job.
    outputs_.check_folder();
    std::vector<SteeringInbox::Letter> letters;
    if (inbox_) letters = inbox_->take();
    std::array news{StopSignals::received(), passed(request_.max_seconds, started_),
                    passed(request_.checkpoint_seconds, outputs_.saved_at()),
                    static_cast<int>(letters.size())};
    ranks.reduce(std::span<int>(news), MPI_MAX);
    const auto [signal, out_of_time, checkpoint_due, letter_count] = news;

    const double start = wall_seconds();
    letters.resize(letter_count);
    for (SteeringInbox::Letter& letter : letters) {
        letter.text = ranks.broadcast(letter.text);
        obey(letter);
    }
    if (signal != 0)
        interruption_ = {"signal", StopSignals::name(signal)};
    else if (out_of_time != 0)
        interruption_ = {"max-time", "--max-time"};
    if (!interruption_ && checkpoint_due != 0 && request_.writes()) outputs_.begin_checkpoint();
    busy_seconds_ += wall_seconds() - start;
}

void Listener::obey(const SteeringInbox::Letter& letter) {
    using enum SteeringRequest::Action;
    const SteeringRequest request = SteeringRequest::parse(letter.text);
    switch (request.action) {
        case set:
            if (!set_parameter(letter, request)) return;
            break;
        case snapshot:
            outputs_.save_snapshot();
            break;
        case checkpoint:
            outputs_.save_checkpoint();
            break;
        case stop:
            interruption_ = {"steered", "halogen steer"};
            stop_requests_.push_back(letter);
            return;
    }
    if (inbox_) inbox_->accept(letter, simulation_.step());
}

bool Listener::set_parameter(const SteeringInbox::Letter& letter, SteeringRequest request) {
    std::ranges::replace(request.name, '-', '_');
    const auto take = [&](const ModelInstance& changed) {
        simulation_.change_model([&](ModelInstance& model) { model = changed; });
    };
    const auto renew_sources = [&] {
        simulation_.renew_sources([&] { simulator_.call_for_each_member(program_.sources); });
    };
    const ModelInstance before = simulation_.model();
    bool is_taken = false;
    try {
        ModelInstance changed = before;
        changed.set_parameter(request.name, request.value);
        take(changed);
        is_taken = true;
        renew_sources();
    } catch (const Error& error) {
        // A refused request must leave the run as it was.
        if (is_taken) {
            take(before);
            renew_sources();
        }
        if (inbox_) inbox_->refuse(letter, error.what());
        return false;
    }
    outputs_.note_change(letter.text);
    return true;
}

void Listener::confirm_stop() const {
    if (!inbox_) return;
    for (const SteeringInbox::Letter& letter : stop_requests_)
        inbox_->accept(letter, simulation_.step());
}

}  // namespace halogen::detail
