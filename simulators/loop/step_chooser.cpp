#include <bit>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/memory/parallel.hpp>
#include <halogen/simulators/loop/step_chooser.hpp>
#include <halogen/simulators/stepping/levels.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {

StepChooser::StepChooser(RunningModel& model, ModelFields& fields, RunRecord& record)
    : model_(model),
      fields_(fields),
      record_(record),
      workspace_(fields.domain().workspace),
      state_(workspace_.cells().acquire(sizeof(DeviceStretch))),
      on_host_(workspace_.results().acquire(sizeof(DeviceStretch))) {
    model_.set_least(&state()->least);
}

const DeviceStretch& StepChooser::fetch() {
    if (!is_on_device()) return *state();
    copy_bytes(on_host_.data(), Space::pinned, state(), Space::device, sizeof(DeviceStretch),
               workspace_.stream());
    workspace_.stream().wait();
    return *static_cast<const DeviceStretch*>(on_host_.data());
}

void StepChooser::clear_least() {
    StridedCopy fill{.to = &state()->least, .element_size = sizeof no_limit};
    std::ranges::copy(std::as_bytes(std::span(&no_limit, 1)), fill.value);
    workspace_.copy({&fill, 1});
}

void StepChooser::measure(Index sought) {
    clear_least();
    fields_.need_media_halos();
    const BoundModel& bound = model_.bound();
    GridSet& grids = fields_.stored().grids();
    const Pass pass = Levels(bound.type, grids).reading(record_.step);
    in_parallel_over(fields_.owned(), workspace_.cell_threads(), [&](const Box& part) {
        Launch launch = bound.launch(grids.of(0), pass, part, workspace_.stream());
        launch.sought = sought;
        bound.kernels.limits(launch);
    });
}

Stretch StepChooser::take_many(Pacer& pacer, const Stretch& first, Index available,
                               const Marks* marks) {
    const double expected =
        usual_dt_ > 0 && usual_dt_ < HUGE_VAL ? (first.until - record_.time()) / usual_dt_ + 1 : 1;
    const auto count = static_cast<int>(
        std::min({expected, static_cast<double>(available), 1. * DeviceStretch::most_steps}));
    model_.step_by(first.clock, &state()->stretch.tempo);
    for (int i = 0; i < count; ++i) {
        if constexpr (HALOGEN_HAS_CUDA)
            choose_step_on_device(state(), first, i, workspace_.stream());
        pacer.advance(first.step + i, 1, marks);
    }
    const DeviceStretch& after = fetch();
    if ((first.step + count - after.stretch.step) % 2 != 0) pacer.take_back_step();
    usual_dt_ = std::bit_cast<double>(after.least);
    return after.stretch;
}

Stretch StepChooser::take_one(Pacer& pacer, Stretch stretch, const Marks* marks) {
    const Index step = stretch.step;
    if (!stretch.take_step(fields_.communicator().reduce(fetch().least, MPI_MIN))) return stretch;
    clear_least();
    model_.step_by({stretch.tempo.dt, step, stretch.tempo.time}, nullptr);
    pacer.advance(step, 1, marks);
    return stretch;
}

void StepChooser::advance(Pacer& pacer, Index available, double until, const Marks* marks) {
    if (measured_version_ != fields_.version()) measure(-1);
    first_step_ = record_.step;
    const Stretch first{record_.clock, record_.step, until};
    const Stretch last =
        runs_alone() ? take_many(pacer, first, available, marks) : take_one(pacer, first, marks);
    record_.step = last.step;
    record_.clock = last.clock;
    model_.follow(record_);
    measured_version_ = fields_.version();
    // Otherwise the events of the steps that were taken come first, as on several ranks.
    if (last.step == first.step) refuse(last.refused);
}

double StepChooser::time_at(Index step) const {
    if (step == record_.step) return record_.time();
    return static_cast<const DeviceStretch*>(on_host_.data())->times[step - first_step_ - 1];
}

void StepChooser::refuse(Index key) {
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
