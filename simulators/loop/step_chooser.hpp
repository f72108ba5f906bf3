#pragma once

#include <halogen/fields/checkpoint_state.hpp>
#include <halogen/simulators/model/running_model.hpp>
#include <halogen/simulators/state/model_fields.hpp>
#include <halogen/simulators/stepping/step_choice.hpp>

namespace halogen::detail {

/// Chooses the steps of a model that has a `stable_dt`. Each step's kernels find the limit for the
/// next. Several ranks agree on each step, on the host. A lone GPU chooses many in a row by itself,
/// and skips those that were queued beyond the end.
class StepChooser final : public Checkpointed {
public:
    StepChooser(RunningModel& model, ModelFields& fields, RunRecord& record);
    StepChooser(const StepChooser&) = delete;
    StepChooser& operator=(const StepChooser&) = delete;
    /// Waits for the device.
    ~StepChooser() override { workspace_.settle(); }

    /// The most steps that `choose` queues.
    int most_steps() const { return runs_alone() ? DeviceSequence::most_steps : 1; }
    /// Collective. Chooses up to `available` steps, none of them past the time `until`, and calls
    /// `queue` with the number of each. The record gets the step and the clock that are reached.
    void choose(Index available, double until, const std::function<void(Index)>& queue);
    /// Collective. Throws Error, which says why the last `choose` could take no step.
    [[noreturn]] void refuse();
    /// Of a step that the last `choose` has reached.
    double time_at(Index step) const;

    StepCeiling& ceiling() { return ceiling_; }
    void keep(NamedArrays& arrays) override;
    void resume(const NamedArrays& arrays) override;

private:
    using Queue = std::function<void(Index)>;

    bool is_on_device() const { return workspace_.space() == Space::device; }
    bool runs_alone() const { return is_on_device() && fields_.communicator().size() == 1; }
    DeviceSequence* state() const { return static_cast<DeviceSequence*>(state_.data()); }
    /// It waits for the device.
    const DeviceSequence& fetch();
    void clear_least();
    /// Finds the least limit_key of this rank's cells. If `sought` is a key and not -1, it finds
    /// the index of the first cell that has it.
    void measure(Index sought);
    StepSequence choose_on_device(const StepSequence& first, Index available, const Queue& queue);
    StepSequence choose_on_host(StepSequence sequence, const Queue& queue);

    RunningModel& model_;
    ModelFields& fields_;
    RunRecord& record_;
    Workspace& workspace_;
    StepCeiling ceiling_;
    Pool::Block state_, on_host_;
    Index measured_version_ = -1;  ///< Of the fields, when `least` was theirs.
    Index first_step_ = 0;
    Index refused_ = no_limit;
    double usual_dt_ = 0;  ///< The last limit that the host has seen.
};

}  // namespace halogen::detail
