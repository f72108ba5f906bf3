#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/simulators/loop/event_loop.hpp>

namespace halogen::detail {
namespace {

/// The guard reads the grid once, which takes as long as up to ten fused steps.
constexpr Index steps_between_guards = 4096;
constexpr Index steps_worth_a_last_guard = 1024;

}  // namespace

EventLoop::EventLoop(Simulation& simulation) : simulation_(simulation) {}
EventLoop::~EventLoop() = default;

void EventLoop::insert(Entry event) {
    const auto later = std::ranges::find_if(
        events_, [&](const Entry& other) { return other.phase > event.phase; });
    events_.insert(later, std::move(event));
}

void EventLoop::add(Schedule schedule, std::function<void()> action) {
    insert({schedule, Phase::user, std::move(action), nullptr});
}

void EventLoop::add(Schedule schedule, std::shared_ptr<Recorder> recorder) {
    const Phase phase = recorder->phase();
    Entry event{schedule, phase, {}, std::move(recorder)};
    if (lands_on(schedule))
        event.recorder->takes_schedule(
            [](const Clock& /*clock*/, Index /*step*/) { return never; });
    else
        event.keeps_schedule = event.recorder->takes_schedule(
            [schedule](const Clock& clock, Index step) { return schedule.next(clock, step); });
    insert(std::move(event));
}

// Then nobody knows beforehand at which step that will be.
bool EventLoop::lands_on(const Schedule& schedule) const {
    return schedule.is_timed() && simulation_.model().type().chooses_dt();
}

void EventLoop::advance(Index last, double until) {
    for (Entry& event : events_) {
        if (lands_on(event.schedule))
            until = std::min(until, event.due_time = event.schedule.next_time(simulation_.time()));
        else if (!event.keeps_schedule)
            last = std::min(last, event.due = event.schedule.next(simulation_.clock(), step()));
    }
    const Index before = step();
    simulation_.advance(last - before, until);
    timing_.steps += step() - before;
    for (Entry& event : events_)
        if (lands_on(event.schedule))
            event.due = has_reached(simulation_.time(), event.due_time) ? step() : never;
}

Index EventLoop::last_step(const Goal& goal) const {
    if (goal.time && simulation_.model().type().chooses_dt())
        return has_reached(simulation_.time(), *goal.time) ? step() : goal.step;
    return goal.time ? std::min(goal.step, step_reaching(simulation_.clock(), step(), *goal.time))
                     : goal.step;
}

void EventLoop::timed_output(const std::function<void()>& work) {
    const double start = wall_seconds();
    work();
    timing_.output += wall_seconds() - start;
}

void EventLoop::start_recorders() {
    // Last phase first: checkpoints may refuse the folder, and then nothing has been written in it.
    for (auto event = events_.rbegin(); event != events_.rend(); ++event)
        if (event->recorder && !std::exchange(event->started, true))
            event->recorder->start(simulation_);
}

void EventLoop::agree_on_stop() {
    stopping_ = simulation_.communicator().reduce(stopping_ ? 1 : 0, MPI_MAX) != 0;
}

void EventLoop::fire_events() {
    bool acted = false, closed = false;
    const auto close_step = [&] {
        if (!std::exchange(closed, true))
            timed_output([&] { simulation_.points().close_step(acted); });
    };
    for (const Entry& event : events_) {
        if (event.phase != Phase::user) close_step();
        if (event.due != step()) continue;
        if (event.recorder) recorded_step_ = step();
        if (event.phase >= Phase::snapshot) {
            simulation_.fields().check_finite();
            simulation_.wait();
        }
        if (event.recorder)
            timed_output([&] { event.recorder->record(simulation_); });
        else
            event.action();
        acted = acted || !event.recorder;
    }
    close_step();
    if (std::ranges::any_of(events_, &Entry::keeps_schedule)) recorded_step_ = step();
    if (acted) agree_on_stop();
    if (simulation_.unguarded_steps() >= steps_between_guards) simulation_.fields().check_finite();
}

// Ranks cannot agree on a wall time without talking, so they agree on the step that should be
// reached by then.
void EventLoop::poll() {
    constexpr double period = 0.1, most_growth = 4;
    simulation_.wait();
    const double elapsed = simulation_.communicator().reduce(wall_seconds() - polled_at_, MPI_MAX);
    const auto steps = static_cast<double>(step() - std::exchange(polled_step_, step()));
    next_poll_ = step() + static_cast<Index>(steps * std::min(period / elapsed, most_growth));
    poll_();
    agree_on_stop();
    polled_at_ = wall_seconds();
}

void EventLoop::finish() {
    if (simulation_.unguarded_steps() >= steps_worth_a_last_guard)
        simulation_.fields().check_finite();
    simulation_.points().flush();
    for (const Entry& event : events_)
        if (event.recorder && event.started) event.recorder->finish(simulation_);
}

bool EventLoop::run(const Goal& goal, const std::function<bool()>& done, Index check_every) {
    if (running_) throw Error("a simulator cannot be run from one of its own events");
    const Schedule checks(check_every);
    const Index balance_every = simulation_.options().balance_every;
    const auto is_done = [&] {
        return simulation_.communicator().reduce(done() ? 1 : 0, MPI_MAX) != 0;
    };
    simulation_.prepare_to_step();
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
        const Index check = done ? first + checks.next(simulation_.clock(), step() - first) : never;
        const Index balancing =
            balance_every > 0 ? Schedule(balance_every).next(simulation_.clock(), step()) : never;
        advance(std::min({last_step(goal), check, balancing}), goal.time.value_or(HUGE_VAL));
        fire_events();
        start_recorders();
        if (poll_ && step() >= next_poll_) poll();
        satisfied = step() == check && is_done();
        if (step() == balancing) {
            // The speeds are expected to last about as long as the run has so far.
            const Index horizon =
                std::min(last_step(goal) - step(), std::max(timing_.steps, 10 * balance_every));
            simulation_.balance(static_cast<double>(horizon) / static_cast<double>(balance_every));
        }
    }
    simulation_.wait();
    timing_.seconds += wall_seconds() - std::exchange(running_since_, 0);
    finish();
    return done ? satisfied : step() >= last_step(goal);
}

bool EventLoop::is_running_or_recording() const {
    return running_ || std::ranges::any_of(events_, &Entry::started);
}

void EventLoop::require_unrecorded(Index step) const {
    if (step < recorded_step_)
        throw Error(
            fmt::format("the simulator cannot go back to step {}, as its files have reached step "
                        "{}: use record, or "
                        "Snapshots and Checkpoints by hand",
                        step, recorded_step_));
}

Timing EventLoop::timing() {
    Timing timing = timing_;
    if (running_ && running_since_ > 0) timing.seconds += wall_seconds() - running_since_;
    const RoundSeconds rounds =
        simulation_.round_seconds().value_or(RoundSeconds{timing.seconds - timing.output});
    timing.compute = rounds.computing;
    timing.halos = rounds.waiting;
    return timing;
}

}  // namespace halogen::detail
