#include <bit>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/memory/parallel.hpp>
#include <halogen/simulators/loop/step_chooser.hpp>
#include <halogen/simulators/planning/setup.hpp>
#include <halogen/simulators/stepping/levels.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {

StepChooser::StepChooser(RunningModel& model, ModelFields& fields, RunRecord& record)
    : model_(model),
      fields_(fields),
      record_(record),
      workspace_(fields.domain().workspace),
      ceiling_{record.clock.dt},
      state_(workspace_.cells().acquire(sizeof(DeviceSequence))),
      on_host_(workspace_.results().acquire(sizeof(DeviceSequence))) {
    model_.set_least(&state()->least);
}

const DeviceSequence& StepChooser::fetch() {
    if (!is_on_device()) return *state();
    copy_bytes(on_host_.data(), Space::pinned, state(), Space::device, sizeof(DeviceSequence),
               workspace_.stream());
    workspace_.stream().wait();
    return *static_cast<const DeviceSequence*>(on_host_.data());
}

void StepChooser::clear_least() {
    StridedCopy fill{.to = &state()->least, .element_size = sizeof no_limit};
    std::ranges::copy(std::as_bytes(std::span(&no_limit, 1)), fill.value);
    workspace_.copy({&fill, 1});
}

void StepChooser::measure(Index sought) {
    clear_least();
    fields_.need_medium_terms();
    const BoundModel& bound = model_.bound();
    GridSet& grids = fields_.stored().grids();
    const Pass pass = Levels(bound.type, grids).reading(record_.step);
    in_parallel_over(fields_.owned(), workspace_.cell_threads(), [&](const Box& part) {
        Launch launch = bound.launch(grids.of(0), pass, part, workspace_.stream());
        launch.sought = sought;
        bound.kernels.limits(launch);
    });
}

StepSequence StepChooser::choose_on_device(const StepSequence& first, Index available,
                                           const Queue& queue) {
    const double expected = usual_dt_ > 0 ? (first.until - record_.time()) / usual_dt_ + 1 : 1;
    const auto count = static_cast<int>(
        std::min({expected, static_cast<double>(available), 1. * DeviceSequence::most_steps}));
    model_.step_by(first.clock, &state()->sequence.last);
    for (int i = 0; i < count; ++i) {
        if constexpr (HALOGEN_HAS_CUDA)
            choose_step_on_device(state(), first, i, workspace_.stream());
        queue(first.step + i);
    }
    const DeviceSequence& after = fetch();
    usual_dt_ = StepCeiling(after.sequence.ceiling).apply(std::bit_cast<double>(after.least));
    return after.sequence;
}

StepSequence StepChooser::choose_on_host(StepSequence sequence, const Queue& queue) {
    const Index step = sequence.step;
    if (!sequence.take_step(fields_.communicator().reduce(fetch().least, MPI_MIN))) return sequence;
    clear_least();
    model_.step_by({sequence.last.dt, step, sequence.last.time}, nullptr);
    queue(step);
    return sequence;
}

void StepChooser::choose(Index available, double until, const Queue& queue) {
    if (measured_version_ != fields_.version()) measure(-1);
    first_step_ = record_.step;
    const StepSequence first{record_.clock, record_.step, until, ceiling_};
    const StepSequence last =
        runs_alone() ? choose_on_device(first, available, queue) : choose_on_host(first, queue);
    record_.step = last.step;
    record_.clock = last.clock;
    ceiling_ = last.ceiling;
    refused_ = last.refused;
    model_.follow(record_);
    measured_version_ = fields_.version();
}

void StepChooser::keep(NamedArrays& arrays) {
    arrays["steps.ceiling"] = array_of(std::vector{ceiling_.dt, ceiling_.longest});
}

void StepChooser::resume(const NamedArrays& arrays) {
    const auto kept = values_of<double>(arrays, "steps.ceiling");
    ceiling_ = kept.size() == 2 ? StepCeiling{kept[0], kept[1]} : StepCeiling{ceiling_.dt};
    check_dt(ceiling_.dt);
    check_dt(std::min(ceiling_.longest, ceiling_.dt));
}

double StepChooser::time_at(Index step) const {
    if (step == record_.step) return record_.time();
    return static_cast<const DeviceSequence*>(on_host_.data())->times[step - first_step_ - 1];
}

void StepChooser::refuse() {
    const Index key = refused_;
    measured_version_ = -1;
    measure(key);
    const Coord cell =
        position_in(fields_.whole(), fields_.communicator().reduce(fetch().least, MPI_MIN));
    const std::string what =
        key < limit_key(0)    ? "is NaN"
        : key == limit_key(0) ? "is not positive"
                              : fmt::format("has collapsed to {:.3g}", std::bit_cast<double>(key));
    throw Error(fmt::format("stable_dt {} at step {} and time {:.6g}, first in cell {}", what,
                            record_.step, record_.time(),
                            position_text(cell, record_.geometry.dims)));
}

}  // namespace halogen::detail
