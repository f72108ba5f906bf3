#pragma once

#include <halogen/app/flags/resolve.hpp>
#include <halogen/app/job/listener.hpp>
#include <halogen/app/job/outputs.hpp>
#include <halogen/app/report/reporter.hpp>

namespace halogen::detail {

/// The course of one job of a run: from the start or a checkpoint, to the goal or an early stop.
/// All that must communicate to be destroyed is a member, so that it outlasts an exception from
/// `run`.
class Job {
public:
    /// `started` is when the program did, in wall_seconds.
    Job(const Communicator& ranks, const Program& program, Resolved resolved, Console& console,
        double started);

    /// Collective. Returns the exit status.
    int run();

private:
    Simulation& simulation() const { return *simulator_.simulation; }
    EventLoop& loop() const { return *simulator_.loop; }

    bool leave_finished_run();
    void set_up();
    void restore();
    void adopt_history();
    void call(const std::function<void(void*)>& extra);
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
