#include <halogen/core/error.hpp>
#include <halogen/simulators/engine.hpp>
#include <halogen/simulators/stopwatch.hpp>

namespace halogen::detail {
namespace {

/// The guard reads the grid once, which takes as long as up to ten fused steps.
constexpr Index steps_between_guards = 4096;
constexpr Index steps_worth_a_last_guard = 1024;

}  // namespace

Engine::Engine(const ModelInstance& model, const ControlledOptions& options)
    : Simulation(model, options), balance_every_(options.balance_every) {}

void Engine::insert(Event event) {
    const auto later = std::ranges::find_if(
        events_, [&](const Event& other) { return other.phase > event.phase; });
    events_.insert(later, std::move(event));
}

void Engine::add(Schedule schedule, std::function<void()> action) {
    insert({schedule, Phase::user, std::move(action), nullptr});
}

void Engine::add(Schedule schedule, std::shared_ptr<Recorder> recorder) {
    const Phase phase = recorder->phase();
    insert({schedule, phase, {}, std::move(recorder)});
}

Index Engine::last_step(const Goal& goal) const {
    return goal.time ? std::min(goal.step, step_reaching(clock(), step(), *goal.time)) : goal.step;
}

void Engine::timed_output(const std::function<void()>& work) {
    const double start = wall_seconds();
    work();
    timing_.output += wall_seconds() - start;
}

void Engine::start_recorders() {
    // Last phase first: checkpoints may refuse the folder, and then nothing has been written in it.
    for (auto event = events_.rbegin(); event != events_.rend(); ++event)
        if (event->recorder && !std::exchange(event->started, true)) event->recorder->start(*this);
}

void Engine::flush_recorders() {
    for (const Event& event : events_)
        if (event.recorder && event.started) event.recorder->flush(*this);
}

void Engine::agree_on_stop() { stopping_ = communicator().reduce(stopping_ ? 1 : 0, MPI_MAX) != 0; }

void Engine::fire_events() {
    bool acted = false;
    for (const Event& event : events_) {
        if (event.due != step()) continue;
        if (event.phase >= Phase::snapshot) {
            check_finite();
            wait();
        }
        if (event.recorder)
            timed_output([&] { event.recorder->record(*this); });
        else
            event.action();
        acted = acted || !event.recorder;
    }
    if (acted) agree_on_stop();
    if (unguarded_steps() >= steps_between_guards) check_finite();
}

// Ranks cannot agree on a wall time without talking, so they agree on the step that should be
// reached by then.
void Engine::poll() {
    constexpr double period = 0.1, most_growth = 4;
    wait();
    const double elapsed = communicator().reduce(wall_seconds() - polled_at_, MPI_MAX);
    const auto steps = static_cast<double>(step() - std::exchange(polled_step_, step()));
    next_poll_ = step() + static_cast<Index>(steps * std::min(period / elapsed, most_growth));
    poll_();
    agree_on_stop();
    polled_at_ = wall_seconds();
}

void Engine::finish() {
    if (unguarded_steps() >= steps_worth_a_last_guard) check_finite();
    flush_recorders();
    for (const Event& event : events_)
        if (event.recorder && event.started) event.recorder->finish(*this);
}

bool Engine::run(const Goal& goal, const std::function<bool()>& done, Index check_every) {
    if (running_) throw Error("a simulator cannot be run from one of its own events");
    const Schedule checks(check_every);
    const auto is_done = [&] { return communicator().reduce(done() ? 1 : 0, MPI_MAX) != 0; };
    prepare_to_step();
    start_recorders();

    struct Running {
        bool& flag;
        ~Running() { flag = false; }
    } const running{running_ = true};
    stopping_ = false;
    running_since_ = polled_at_ = wall_seconds();
    const Index first = polled_step_ = next_poll_ = step();

    bool satisfied = done && is_done();
    while (!satisfied && !stopping_ && step() < last_step(goal)) {
        const Index check = done ? first + checks.next(clock(), step() - first) : never;
        const Index balancing =
            balance_every_ > 0 ? Schedule(balance_every_).next(clock(), step()) : never;
        Index next = std::min({last_step(goal), check, balancing});
        for (Event& event : events_)
            next = std::min(next, event.due = event.schedule.next(clock(), step()));

        const Index before = step();
        advance(next - before);
        timing_.steps += step() - before;
        fire_events();
        start_recorders();
        if (poll_ && step() >= next_poll_) poll();
        satisfied = step() == check && is_done();
        if (step() == balancing) {
            // The speeds are expected to last about as long as the run has so far.
            const Index horizon =
                std::min(last_step(goal) - step(), std::max(timing_.steps, 10 * balance_every_));
            balance(static_cast<double>(horizon) / static_cast<double>(balance_every_));
        }
    }
    wait();
    timing_.seconds += wall_seconds() - std::exchange(running_since_, 0);
    finish();
    return done ? satisfied : step() >= last_step(goal);
}

Timing Engine::timing() {
    Timing timing = timing_;
    if (running_ && running_since_ > 0) timing.seconds += wall_seconds() - running_since_;
    std::tie(timing.compute, timing.halos) =
        measured_seconds().value_or(std::pair{timing.seconds - timing.output, 0.0});
    return timing;
}

}  // namespace halogen::detail
