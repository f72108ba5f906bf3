#pragma once

#include <halogen/simulators/loop/simulation.hpp>
#include <halogen/simulators/planning/balance.hpp>
#include <halogen/simulators/planning/placement.hpp>
#include <halogen/simulators/planning/tuner.hpp>
#include <halogen/simulators/state/model_fields.hpp>
#include <halogen/simulators/stepping/rounds.hpp>

namespace halogen::detail {

/// Runs a simulation's rounds, and times them in order to make the next ones faster: by another
/// variant or depth, or by other cuts. Unless noted, calls are collective.
class Pacer {
public:
    /// Gives `fields` their storage, with no values. Throws InputError if that does not fit.
    Pacer(const BoundModel& bound, ModelFields& fields, const Domain& domain,
          const Decomposition& shares, const EngineOptions& options);

    /// Takes one round of at most `available` steps, and says how many. It may return before the
    /// device has.
    int advance(Index step, Index available, const Marks* marks);
    void take_back_step() { rounds_->take_back_step(); }
    /// As Simulation::balance.
    void balance(double windows, const std::function<void()>& before_move);

    // Not collective.
    const Tuner& tuner() const { return *tuner_; }
    const Stepper& stepper() const { return rounds_->stepper(); }
    std::string describe_variant() const;
    int max_depth() const { return max_depth_; }
    /// Why the run is slower than the model's author may expect; empty if nothing is known.
    std::string warning() const;
    /// Empty if its passes do span several stages.
    std::string why_not_fused() const;
    int rebalancings() const { return balancer_.moves(); }
    std::optional<RoundSeconds> round_seconds();

private:
    bool is_on_gpu() const { return fields_.domain().workspace.space() == Space::device; }
    /// Gives up fusion if only its buffers do not fit.
    std::unique_ptr<DistributedFields> allocate(const Domain& domain);
    std::vector<FusedKernel> fused_kernels(const Domain& domain) const;
    std::unique_ptr<Rounds> rounds_for(DistributedFields& stored,
                                       std::vector<FusedKernel> fused) const;
    void start_tuning();

    const BoundModel& bound_;
    ModelFields& fields_;
    TestSwitches switches_;
    int reach_, max_depth_;
    bool tunes_depth_;
    bool fuses_ = false, is_cramped_ = false;
    std::unique_ptr<Rounds> rounds_;
    Stopwatch stopwatch_;
    std::optional<Tuner> tuner_;
    Balancer balancer_;
};

}  // namespace halogen::detail
