#pragma once

#include <halogen/fields/distributed_fields.hpp>
#include <halogen/simulators/planning/round_plan.hpp>
#include <halogen/simulators/stepping/levels.hpp>
#include <halogen/simulators/stepping/stepper.hpp>
#include <halogen/simulators/stepping/stopwatch.hpp>

namespace halogen::detail {

/// Takes one rank's fields through rounds: an exchange, and the steps that it allows.
class Rounds {
public:
    /// Not collective. `fields` are stored as plan_storage says, and must outlive it. With any
    /// `fused` kernels, they have the buffers for passes of several stages.
    Rounds(const BoundModel& bound, DistributedFields& fields, int max_depth,
           std::vector<FusedKernel> fused);
    Rounds(const Rounds&) = delete;
    Rounds& operator=(const Rounds&) = delete;
    /// Waits for the device.
    ~Rounds();

    bool has_messages() const { return halo_.has(Beyond::rank); }
    const Stepper& stepper() const { return *stepper_; }

    /// Collective. The `steps` steps from `step` on. A rank with messages to wait for times them.
    void advance(Index step, int steps, int variant, bool overlap, const Marks* marks,
                 Stopwatch& stopwatch);

private:
    const Box& owned() const { return halo_.owned(); }
    void plan(Index step, int steps, int variant, const Marks* marks);
    std::vector<Box> interiors(int variant) const;
    void advance_rim(int variant, std::span<const Box> interiors);

    const BoundModel& bound_;
    DistributedFields& fields_;
    const Halo& halo_;
    Levels levels_;
    std::unique_ptr<Stepper> stepper_;
    std::vector<std::optional<RoundPlan>> plans_;  ///< By the steps of a round.

    std::vector<Pass> passes_;
    std::vector<Box> regions_;  ///< What each pass computes: less of the halo each time.
};

}  // namespace halogen::detail
