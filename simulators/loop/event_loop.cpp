#include <cmath>
#include <typeindex>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/simulators/loop/event_loop.hpp>
#include <halogen/simulators/loop/poll_pace.hpp>
#include <halogen/simulators/loop/rank_checks.hpp>

namespace halogen {

namespace detail {

struct ScheduledEvent {
    Phase phase = Phase::user;
    std::function<void()> action{};
    std::shared_ptr<Recorder> recorder{};
    /// It has one of these two, or neither if its recorder keeps the schedule. Self-chosen steps
    /// land on `next_time`, so its step is not known until it has been reached.
    std::optional<Schedule> schedule{};
    std::function<double(double)> next_time{};

    bool is_started = false, failed_to_start = false, is_removed = false;
    Index due = never;
    double due_time = 0;
    Index recorded_step = 0;  ///< The last that its recorder has seen.
};

namespace {

/// The guard reads the grid once, which takes as long as up to ten fused steps. So it looks seldom.
constexpr Index steps_between_guards = 4096;
constexpr Index steps_worth_a_last_guard = 1024;

}  // namespace

EventLoop::EventLoop(Simulation& simulation) : simulation_(simulation) {}
EventLoop::~EventLoop() = default;

ScheduledEvent EventLoop::event_for(Schedule schedule) const {
    simulation_.cells().require_all_members("every");
    if (!schedule.is_timed() || !chooses_dt()) return {.schedule = schedule};
    return {.next_time = [schedule](double now) { return schedule.next_time(now); }};
}

EventHandle EventLoop::insert(ScheduledEvent event) {
    const auto later = std::ranges::find_if(
        events_, [&](const auto& other) { return other->phase > event.phase; });
    return {*this, *events_.insert(later, std::make_shared<ScheduledEvent>(std::move(event)))};
}

EventHandle EventLoop::add(Schedule schedule, std::function<void()> action) {
    ScheduledEvent event = event_for(schedule);
    event.action = std::move(action);
    return insert(std::move(event));
}

EventHandle EventLoop::add(Schedule schedule, std::shared_ptr<Recorder> recorder) {
    ScheduledEvent event = event_for(schedule);
    event.phase = recorder->phase();
    recorder->note_interval(schedule.steps(), schedule.interval());
    const auto next_step = [known = event.schedule](const Clock& clock, Index step) {
        return known ? known->next(clock, step) : never;
    };
    if (recorder->takes_schedule(next_step)) event.schedule.reset();
    const auto kind_of = [](const Recorder& one) { return std::type_index(typeid(one)); };
    for (const auto& other : events_)
        if (other->failed_to_start && kind_of(*other->recorder) == kind_of(*recorder))
            other->is_removed = true;
    event.recorder = std::move(recorder);
    return insert(std::move(event));
}

void EventLoop::land_on(std::function<double(double)> next_time, std::function<void()> action) {
    if (chooses_dt()) insert({.action = std::move(action), .next_time = std::move(next_time)});
}

// An action may remove itself, so during a run the entry stays until the step's events are over.
void EventLoop::remove(ScheduledEvent& event) {
    event.is_removed = true;
    event.failed_to_start = false;
    const std::shared_ptr<Recorder> recorder = std::move(event.recorder);
    const bool was_started = std::exchange(event.is_started, false);
    event.recorded_step = 0;
    if (!running_) forget_removed();
    if (!was_started) return;
    simulation_.points().flush();
    recorder->finish(simulation_);
    recorder->stop(simulation_);
}

void EventLoop::forget_removed() {
    events_.remove_if([](const auto& event) { return event->is_removed; });
}

void EventLoop::advance(Index last, double until) {
    forget_removed();
    for (const auto& event : events_) {
        if (event->next_time)
            until = std::min(until, event->due_time = event->next_time(simulation_.time()));
        else if (event->schedule)
            last = std::min(last, event->due = event->schedule->next(simulation_.clock(), step()));
    }
    const Index before = step();
    simulation_.advance(last - before, until);
    timing_.steps += step() - before;
    for (const auto& event : events_)
        if (event->next_time)
            event->due = has_reached(simulation_.time(), event->due_time) ? step() : never;
}

Index EventLoop::last_step(const Goal& goal) const {
    if (goal.time && chooses_dt())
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
    for (auto at = events_.rbegin(); at != events_.rend(); ++at) {
        ScheduledEvent& event = **at;
        if (!event.recorder || event.is_started || event.is_removed) continue;
        if (!vote_) vote_ = std::make_unique<FailureVote>(simulation_.communicator());
        event.failed_to_start = true;  // It stays so if the call throws.
        event.recorder->start(simulation_);
        event.failed_to_start = false;
        event.is_started = true;
        if (event.recorder->records_its_start()) event.recorded_step = step();
    }
}

void EventLoop::agree_on_stop() {
    stopping_ = simulation_.communicator().reduce(stopping_ ? 1 : 0, MPI_MAX) != 0;
}

void EventLoop::fire_events() {
    // After an exception, the program may have changed anything.
    bool acted = std::exchange(is_firing_, true), closed = false;
    const auto close_step = [&] {
        if (!std::exchange(closed, true))
            timed_output([&] { simulation_.points().close_step(acted); });
    };
    for (const auto& event : events_) {
        if (event->phase != Phase::user) close_step();
        if (event->recorder && !event->schedule && !event->next_time) event->recorded_step = step();
        if (event->due != step() || event->is_removed) continue;
        if (event->phase >= Phase::snapshot) {
            simulation_.fields().check_finite();
            simulation_.wait();
        }
        event->due = never;
        if (event->recorder) {
            event->recorded_step = step();
            timed_output([&] { event->recorder->record(simulation_); });
        } else if (event->action) {
            simulation_.update_views();
            acted = true;
            event->action();
        }
    }
    close_step();
    is_firing_ = false;
    if (acted) agree_on_stop();
    if (simulation_.unguarded_steps() >= steps_between_guards) simulation_.fields().check_finite();
}

void EventLoop::poll(PollPace& pace) {
    simulation_.update_views();
    simulation_.wait();
    pace.run(simulation_.communicator(), step(), [&] {
        poll_();
        agree_on_stop();
    });
}

// The guard looks at the end of the first run, and then whenever the steps have doubled. A program
// that takes one step at a time thus pays for few looks, and `read` covers the steps between them.
void EventLoop::finish() {
    simulation_.points().flush();
    const Index unguarded = simulation_.unguarded_steps();
    const bool is_in_sight = simulation_.has_views() || is_running_or_recording();
    const Index worth_a_look =
        std::min(is_in_sight ? CellCalls::most_unguarded_steps_in_sight : steps_worth_a_last_guard,
                 timing_.steps - unguarded);
    if (unguarded > 0 && (unguarded >= worth_a_look || simulation_.points().has_read_non_finite()))
        simulation_.fields().check_finite();
    for (const auto& event : events_)
        if (event->is_started) event->recorder->finish(simulation_);
}

// The error that ended the run is the one to report, so a recorder's own is dropped.
void EventLoop::finish_failed() {
    const auto attempt = [](const std::function<void()>& work) {
        try {
            work();
            return true;
        } catch (const std::exception&) {
            return false;
        }
    };
    attempt([&] { simulation_.update_views(); });
    if (!vote_ || !vote_->all_have_failed()) return;
    attempt([&] { simulation_.points().flush(); });
    for (const auto& event : events_)
        if (event->is_started) attempt([&] { event->recorder->finish_failed(simulation_); });
}

bool EventLoop::run(const Goal& goal, const std::function<bool()>& done, Index check_every) {
    if (running_) throw Error("a simulator cannot be run from one of its own events");
    if (goal.time && std::isnan(*goal.time)) throw InputError("the time to run to is NaN");
    simulation_.prepare_to_step(done ? never : last_step(goal));
    start_recorders();

    running_ = true;
    stopping_ = false;
    running_since_ = wall_seconds();
    const auto leave = [&] {
        if (running_) timing_.seconds += wall_seconds() - running_since_;
        running_ = false;
        forget_removed();
    };
    try {
        const bool reached = take_steps(goal, done, check_every);
        leave();
        finish();
        return reached;
    } catch (...) {
        leave();
        finish_failed();
        throw;
    }
}

bool EventLoop::take_steps(const Goal& goal, const std::function<bool()>& done, Index check_every) {
    const Schedule checks(check_every);
    const Index balance_every = simulation_.options().balance_every;
    const auto is_done = [&] {
        simulation_.update_views();
        return simulation_.communicator().reduce(done() ? 1 : 0, MPI_MAX) != 0;
    };
    if (is_firing_) {
        fire_events();
        start_recorders();
    }
    const Index first = step();
    PollPace pace(first);

    bool satisfied = done && is_done();
    while (!satisfied && !stopping_ && step() < last_step(goal)) {
        const Index check = done ? first + checks.next(simulation_.clock(), step() - first) : never;
        const Index balancing =
            balance_every > 0 ? Schedule(balance_every).next(simulation_.clock(), step()) : never;
        advance(std::min({last_step(goal), check, balancing}), goal.time.value_or(HUGE_VAL));
        fire_events();
        start_recorders();
        if (poll_ && pace.is_due(step())) poll(pace);
        satisfied = step() == check && is_done();
        if (step() == balancing) {
            // The speeds are expected to last about as long as the run has so far.
            const Index horizon =
                std::min(last_step(goal) - step(), std::max(timing_.steps, 10 * balance_every));
            simulation_.balance(static_cast<double>(horizon) / static_cast<double>(balance_every));
        }
    }
    simulation_.update_views();
    simulation_.wait();
    return done ? satisfied : step() >= last_step(goal);
}

bool EventLoop::is_running_or_recording() const {
    return running_ || std::ranges::any_of(events_, &ScheduledEvent::is_started);
}

void EventLoop::require_unrecorded(Index step) const {
    for (const auto& event : events_)
        if (step < event->recorded_step)
            throw Error(
                fmt::format("the simulator cannot go back to step {}, as its files or tracers have "
                            "reached step {}: "
                            "remove its recorders first, or use Snapshots and Checkpoints by hand",
                            step, event->recorded_step));
}

Timing EventLoop::timing() {
    Timing timing = timing_;
    if (running_) timing.seconds += wall_seconds() - running_since_;
    const RoundSeconds rounds =
        simulation_.round_seconds().value_or(RoundSeconds{timing.seconds - timing.output});
    timing.compute = rounds.computing;
    timing.halos = rounds.waiting;
    return timing;
}

}  // namespace detail

void EventHandle::remove() const {
    if (const auto event = event_.lock()) loop_->remove(*event);
}

bool EventHandle::is_active() const {
    const auto event = event_.lock();
    return event && !event->is_removed;
}

}  // namespace halogen
