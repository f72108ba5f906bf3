#pragma once

#include <list>

#include <halogen/fields/recorder.hpp>
#include <halogen/simulators/loop/schedule.hpp>
#include <halogen/simulators/loop/simulation.hpp>

namespace halogen::detail {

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

    void add(Schedule schedule, std::function<void()> action);
    void add(Schedule schedule, std::shared_ptr<Recorder> recorder);

    /// `poll` is called about ten times a second, on all ranks at one step, after that step's
    /// events. It is for what depends on wall time, and it never shortens a round.
    void on_poll(std::function<void()> poll) { poll_ = std::move(poll); }

    /// Returns whether it reached the goal, or else was stopped. `done`, if given, is asked before
    /// the first step and after every `check_every`, and ends the run when true on any rank.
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
    struct Entry {
        Schedule schedule;
        Phase phase;
        std::function<void()> action;
        std::shared_ptr<Recorder> recorder;
        bool started = false;
        Index due = never;
        double due_time = 0;          ///< For one that the steps land on.
        bool keeps_schedule = false;  ///< By itself.
    };

    Index step() const { return simulation_.step(); }
    void insert(Entry event);
    Index last_step(const Goal& goal) const;
    bool lands_on(const Schedule& schedule) const;
    void advance(Index last, double until);
    void start_recorders();
    void fire_events();
    void poll();
    void finish();
    void agree_on_stop();
    void timed_output(const std::function<void()>& work);

    Simulation& simulation_;
    std::list<Entry> events_;  ///< By phase, then as added. An event may add another.
    std::function<void()> poll_;
    bool running_ = false, stopping_ = false;

    Index recorded_step_ = 0;  ///< The last that a recorder has seen.
    Index polled_step_ = 0, next_poll_ = 0;
    double polled_at_ = 0, running_since_ = 0;
    Timing timing_;
};

}  // namespace halogen::detail
