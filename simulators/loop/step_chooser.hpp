#pragma once

#include <halogen/simulators/loop/pacer.hpp>
#include <halogen/simulators/model/running_model.hpp>
#include <halogen/simulators/stepping/step_choice.hpp>

namespace halogen::detail {

/// Takes the steps of a model that has a `stable_dt`. Each step's kernels find the next limit. A
/// lone GPU also chooses the steps, many in a row: those queued past their end do nothing. Several
/// ranks must agree on each, on the host.
class StepChooser {
public:
    StepChooser(RunningModel& model, ModelFields& fields, RunRecord& record);
    StepChooser(const StepChooser&) = delete;
    StepChooser& operator=(const StepChooser&) = delete;
    /// Waits for the device.
    ~StepChooser() { workspace_.settle(); }

    /// The most that `advance` takes.
    int most_steps() const { return runs_alone() ? DeviceStretch::most_steps : 1; }
    /// Collective. Takes up to `available` steps, but none past the time `until`, and gives the
    /// record its step and clock. Throws Error if it can take none.
    void advance(Pacer& pacer, Index available, double until, const Marks* marks);
    /// Of a step that the last `advance` has reached.
    double time_at(Index step) const;

private:
    bool is_on_device() const { return workspace_.space() == Space::device; }
    bool runs_alone() const { return is_on_device() && fields_.communicator().size() == 1; }
    DeviceStretch* state() const { return static_cast<DeviceStretch*>(state_.data()); }
    /// It waits for the device.
    const DeviceStretch& fetch();
    void clear_least();
    /// As a Launch with that `sought` does.
    void measure(Index sought);
    Stretch take_many(Pacer& pacer, const Stretch& first, Index available, const Marks* marks);
    Stretch take_one(Pacer& pacer, Stretch stretch, const Marks* marks);
    [[noreturn]] void refuse(Index key);

    RunningModel& model_;
    ModelFields& fields_;
    RunRecord& record_;
    Workspace& workspace_;
    Pool::Block state_, on_host_;
    Index measured_version_ = -1;  ///< Of the fields, when `least` was theirs.
    Index first_step_ = 0;
    double usual_dt_ = 0;  ///< The last limit that the host has seen.
};

}  // namespace halogen::detail
