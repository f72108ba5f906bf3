#pragma once

#include <halogen/app/flags/resolve.hpp>
#include <halogen/app/job/listener.hpp>
#include <halogen/app/job/outputs.hpp>
#include <halogen/app/report/reporter.hpp>

namespace halogen::detail {

/// One job of a run: from the start or a checkpoint, to the goal or an early stop. Objects whose
/// destructors communicate are members, so that an exception from `run` is handled before they go.
class Job {
public:
    /// `started` is when the program started, in wall_seconds.
    Job(const Communicator& ranks, const Program& program, Resolved resolved, Console& console,
        double started);

    /// Collective. Returns the exit status.
    int run();

private:
    Simulation& simulation() const { return *simulator_.simulation; }
    EventLoop& loop() const { return *simulator_.loop; }

    bool leave_finished_run();
    void check_finished_run();
    void make_simulator();
    void set_up();
    void restore();
    /// Gives a check that throws InputError for a medium that has not been filled by then.
    std::function<void()> start_afresh();
    void adopt_history();
    void call(const std::function<void()>& extra);
    void take_steps();
    int finish();
    int stop_early(const Interruption& interruption);
    void report(const std::string& ended);

    const Communicator& ranks_;
    const Program& program_;
    Resolved resolved_;
    const Request& request_;
    Console& console_;
    double started_;
    Reporter reporter_;

    AnySimulator simulator_;
    std::unique_ptr<Outputs> outputs_;
    std::unique_ptr<Listener> listener_;
    /// Why the run itself is over: "converged" or "event". Checkpoints keep it.
    std::string conclusion_;
};

}  // namespace halogen::detail
