#pragma once

#include <halogen/app/job/outputs.hpp>
#include <halogen/io/folder/steering.hpp>

namespace halogen::detail {

/// Why a job must stop before its run is over.
struct Interruption {
    std::string kind;   ///< For the report: "signal", "max-time" or "steered".
    std::string cause;  ///< For the user, such as "SIGTERM".
};

/// Acts on what reaches a job from outside while it steps: signals, the wall clock and
/// `halogen steer`.
class Listener {
public:
    /// Collective. `started` is when the program started, in wall_seconds.
    Listener(const Program& program, const Request& request, const AnySimulator& simulator,
             Outputs& outputs, double started);

    /// Collective, between steps.
    void poll();
    const std::optional<Interruption>& interruption() const { return interruption_; }
    /// Answers those who asked the job to stop. Call it once the checkpoint is durable.
    void confirm_stop() const;
    /// What `poll` has spent on files and changes.
    double busy_seconds() const { return busy_seconds_; }

private:
    void obey(const SteeringInbox::Letter& letter);
    /// False if it has refused the letter.
    bool set_parameter(const SteeringInbox::Letter& letter, SteeringRequest request);

    const Program& program_;
    const Request& request_;
    const AnySimulator& simulator_;
    Simulation& simulation_;
    Outputs& outputs_;
    double started_;

    std::optional<SteeringInbox> inbox_;  ///< On rank 0.
    std::vector<SteeringInbox::Letter> stop_requests_;
    std::optional<Interruption> interruption_;
    double busy_seconds_ = 0;
};

}  // namespace halogen::detail
