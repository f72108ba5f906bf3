#pragma once

#include <halogen/app/flags/resolve.hpp>
#include <halogen/app/job/monitors.hpp>
#include <halogen/app/report/progress.hpp>
#include <halogen/app/report/report.hpp>
#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/folder/steering.hpp>

namespace halogen::detail {

/// One job of a run: from the start or a checkpoint, to the goal or an early stop. All that must
/// communicate to be destroyed is a member, so that it outlasts an exception from `run`.
class Job {
public:
    /// `started` is when the program did, in wall_seconds.
    Job(const Communicator& ranks, const Program& program, Resolved resolved, Console& console,
        double started);

    /// Collective. Returns the exit status.
    int run();

private:
    class PeriodicCheckpoints;

    // Before the first step: job_setup.cpp
    void check_request() const;
    bool leave_finished_run();
    void make_simulator();
    void warn_of_later_checkpoints();
    void restore();
    void add_outputs();

    // While stepping: job_steering.cpp
    void poll();
    void obey(const SteeringInbox::Letter& letter);
    void note_change(const std::string& change);

    // job.cpp
    bool at_goal(const Clock& clock, Index step) const;
    void save_checkpoint();
    int finish();
    int stop_early();
    void report(const std::string& ended);
    std::string path_of(FileKind kind, Index step) const;

    const Communicator& ranks_;
    const Program& program_;
    Resolved resolved_;
    const Request& request_;
    Console& console_;
    double started_;

    std::optional<OutputFolder> folder_;
    AnySimulator simulator_;
    Simulation* simulation_ = nullptr;
    EventLoop* loop_ = nullptr;
    std::shared_ptr<Snapshots> snapshots_;
    std::optional<Checkpoints> checkpoints_;
    std::optional<Monitors> monitors_;
    std::optional<SteeringInbox> inbox_;  ///< On rank 0.
    std::optional<Progress> progress_;

    Index first_step_ = 0;
    bool later_checkpoints_ = false;  ///< On rank 0: whether the folder had any past that step.
    Index saved_step_ = -1;           ///< Of a checkpoint that still equals the state.
    double saved_at_ = 0;
    double polled_output_seconds_ = 0;
    /// Why the run itself is over: "converged" or "event". Checkpoints keep it.
    std::string conclusion_;
    /// Why this job must stop: "signal", "max-time" or "steered"; and the same for the user.
    std::string interruption_, interruption_text_;
    std::vector<SteeringInbox::Letter> stop_requests_;
};

/// It leaves the last step to the job, which must write the last snapshot first: the run counts as
/// finished once that checkpoint exists.
class Job::PeriodicCheckpoints final : public Recorder {
public:
    explicit PeriodicCheckpoints(Job& job) : job_(job) {}
    Phase phase() const override { return Phase::checkpoint; }
    void record(RunView run) override {
        if (!job_.at_goal(run.record.clock, run.record.step) && !job_.loop_->is_stopping())
            job_.save_checkpoint();
    }

private:
    Job& job_;
};

}  // namespace halogen::detail
