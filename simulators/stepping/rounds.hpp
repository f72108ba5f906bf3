#pragma once

#include <halogen/fields/distributed_fields.hpp>
#include <halogen/simulators/planning/round_plan.hpp>
#include <halogen/simulators/planning/round_way.hpp>
#include <halogen/simulators/stepping/cuda/replay.hpp>
#include <halogen/simulators/stepping/levels.hpp>
#include <halogen/simulators/stepping/settled_buffers.hpp>
#include <halogen/simulators/stepping/stepper.hpp>
#include <halogen/simulators/stepping/stopwatch.hpp>

namespace halogen::detail {

/// Takes one rank's fields through rounds: an exchange, and the steps that it allows.
class Rounds {
public:
    /// Not collective. `fields` are stored as plan_storage says, and must outlive it. With any
    /// `fused` kernels, they have the buffers for passes of several stages. `all_on_cpus` says that
    /// no rank has a GPU.
    Rounds(const BoundModel& bound, DistributedFields& fields, int max_depth,
           std::vector<FusedKernel> fused, bool all_on_cpus);
    Rounds(const Rounds&) = delete;
    Rounds& operator=(const Rounds&) = delete;
    /// Waits for the device.
    ~Rounds();

    bool has_messages() const { return halo_.has(Beyond::rank); }
    const Stepper& stepper() const { return *stepper_; }

    /// Collective. One round from `step` on. A rank with messages to wait for times them.
    void advance(Index step, const RoundWay& way, const Marks* marks, Stopwatch& stopwatch);
    /// Gives the fields their buffers as before a step whose kernels have done nothing. Only for a
    /// model that keeps no previous level, where a second step's swaps undo the first's.
    void take_back_step();
    /// The fields or the model have changed since the last round.
    void note_change() { settled_.forget(); }
    /// How long the host took to make the last round's graph; 0 if it had none.
    double capture_seconds() const { return capture_seconds_; }

private:
    const Box& owned() const { return halo_.owned(); }
    const RoundPlan& plan_for(const RoundWay& way);
    void list_passes(Index step, const RoundWay& way, const RoundPlan& round, const Marks* marks);
    std::vector<Box> interiors(int variant) const;
    void advance_interior(int variant, std::span<const Box> interiors);
    void advance_rim(int variant, std::span<const Box> interiors);
    void advance_side(int variant, std::span<const Box> boxes);
    bool overwrites_input(const Pass& pass) const;
    bool fills_ghosts() const;

    const BoundModel& bound_;
    DistributedFields& fields_;
    const Workspace& workspace_;
    const Halo& halo_;
    Levels levels_;
    SettledBuffers settled_;
    std::unique_ptr<Stepper> stepper_;
    Periodic wrappable_{};  ///< The axes that Wraps can take.
    bool all_on_cpus_;
    /// By the steps of a round: the plan for halos that are computed, and that for copied ones.
    std::vector<std::array<std::optional<RoundPlan>, 2>> plans_;

    std::vector<Pass> passes_;
    std::vector<Box> regions_;  ///< What each pass computes: less of the halo each time.

    // On a GPU.
    std::vector<Event> interior_done_;  ///< For each pass.
    Event rim_done_{nullptr};
    Replay replay_;
    double capture_seconds_ = 0;
};

}  // namespace halogen::detail
