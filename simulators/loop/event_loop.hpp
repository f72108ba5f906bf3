#pragma once

#include <list>

#include <halogen/fields/recorder.hpp>
#include <halogen/simulators/loop/simulation.hpp>
#include <halogen/simulators/planning/schedule.hpp>

namespace halogen {
namespace detail {

class EventLoop;
class FailureVote;
class PollPace;
struct ScheduledEvent;

}  // namespace detail

/// What Simulator::every gives. The event stays when its handle is destroyed.
class EventHandle {
public:
    EventHandle() = default;

    /// Collective. The event never runs again, and a recorder's files are completed. It may be
    /// called from any event, and does nothing once the event or its simulator has gone.
    void remove() const;
    /// False once the event has been removed.
    bool is_active() const;

private:
    friend class detail::EventLoop;
    EventHandle(detail::EventLoop& loop, std::weak_ptr<detail::ScheduledEvent> event)
        : loop_(&loop), event_(std::move(event)) {}

    detail::EventLoop* loop_ = nullptr;
    std::weak_ptr<detail::ScheduledEvent> event_;
};

namespace detail {

/// Where a run ends: at the step or the time, whichever comes first.
struct Goal {
    Index step = never;
    std::optional<double> time{};
};

/// This rank's seconds in the loop, of all runs so far.
struct Timing {
    Index steps = 0;
    double seconds = 0;
    double compute = 0;
    double halos = 0;   ///< Packing, and waiting for messages.
    double output = 0;  ///< In recorders. What their thread does meanwhile is not counted.
};

/// Takes a simulation's steps up to the next event, and runs the events that are due.
class EventLoop {
public:
    explicit EventLoop(Simulation& simulation);
    EventLoop(const EventLoop&) = delete;
    EventLoop& operator=(const EventLoop&) = delete;
    ~EventLoop();

    EventHandle add(Schedule schedule, std::function<void()> action);
    /// It replaces any recorder of its type that has failed to start, which it is meant to correct.
    EventHandle add(Schedule schedule, std::shared_ptr<Recorder> recorder);
    /// Makes self-chosen steps land on some times, and runs `action` there. `next_time` gives the
    /// first of them that `now` has not reached, or infinity. With a fixed dt it does nothing.
    void land_on(std::function<double(double now)> next_time, std::function<void()> action = {});

    /// `poll` is called about ten times a second, on all ranks at one step, after that step's
    /// events. It is for what depends on wall time, and it never shortens a round.
    void on_poll(std::function<void()> poll) { poll_ = std::move(poll); }

    /// Returns whether it reached the goal, or else was stopped. `done`, if given, is asked before
    /// the first step and after every `check_every`, and ends the run when true on any rank. If an
    /// event throws, the next run begins with the events of that step that came after it.
    bool run(const Goal& goal, const std::function<bool()>& done = {}, Index check_every = 1);

    /// From an event or the poll, on any rank: ends the run after this step's events.
    void stop() { stopping_ = true; }
    /// Collective. Whether any rank has called `stop` during this run, or during the last.
    bool is_stopping() {
        agree_on_stop();
        return stopping_;
    }

    /// Whether a run is under way, or a recorder has been started.
    bool is_running_or_recording() const;
    /// Throws Error if a recorder has seen a later step, so that it could not follow a jump to that
    /// one.
    void require_unrecorded(Index step) const;
    Timing timing();

private:
    friend class halogen::EventHandle;

    Index step() const { return simulation_.step(); }
    bool chooses_dt() const { return simulation_.model().type().chooses_dt(); }
    ScheduledEvent event_for(Schedule schedule) const;
    EventHandle insert(ScheduledEvent event);
    void remove(ScheduledEvent& event);
    void forget_removed();
    Index last_step(const Goal& goal) const;
    bool take_steps(const Goal& goal, const std::function<bool()>& done, Index check_every);
    void advance(Index last, double until);
    void start_recorders();
    void fire_events();
    void poll(PollPace& pace);
    void finish();
    void finish_failed();
    void agree_on_stop();
    void timed_output(const std::function<void()>& work);

    Simulation& simulation_;
    /// By phase, then as added. An event may add or remove another.
    std::list<std::shared_ptr<ScheduledEvent>> events_;
    std::function<void()> poll_;
    std::unique_ptr<FailureVote> vote_;  ///< Once a recorder has been started.
    bool running_ = false, stopping_ = false;
    bool is_firing_ = false;  ///< It stays true when an event throws.

    double running_since_ = 0;
    Timing timing_;
};

}  // namespace detail
}  // namespace halogen
