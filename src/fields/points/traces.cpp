#include <limits>

#include <halogen/fields/points/points.hpp>
#include <halogen/fields/points/traces.hpp>

namespace halogen::detail {

std::shared_ptr<Recording> Recording::start(RunView run, Request request) {
    auto recording = std::make_shared<Recording>(run, std::move(request));
    run.points.add(recording);
    run.state.add(recording);
    recording->resume(run.state.restored());
    return recording;
}

Recording::Recording(RunView run, Request request)
    : request_(std::move(request)),
      points_(run.points.weak_from_this()),
      first_step_(run.record.step) {
    std::vector numbers{static_cast<double>(request_.interpolation)};
    for (const Point point : request_.points)
        numbers.insert(numbers.end(), {point.x, point.y, point.z});
    numbers.insert(numbers.end(), request_.members.begin(), request_.members.end());
    key_ = "traces." + run.fields.schema().fields[request_.fields[0]].name + "." +
           fingerprint(numbers);
}

const std::vector<std::byte>& Recording::values() {
    if (const auto points = points_.lock()) points->flush();
    return values_;
}

// If the run has jumped back, the later rows are dropped. If it has jumped ahead, the rows between
// are zero.
void Recording::take(Readings readings) {
    const std::vector<std::byte>& rows = readings.values[0];
    const Index step = readings.steps[0] - 1;
    if (values_.empty() || step < first_step_) first_step_ = step;
    values_.resize((step - first_step_) * (rows.size() / readings.steps.size()));
    values_.insert(values_.end(), rows.begin(), rows.end());
}

void Recording::keep(NamedArrays& arrays) {
    arrays[key_ + ".values"] = array_of(values());
    arrays[key_ + ".first_step"] = array_of(std::vector{first_step_});
}

void Recording::resume(const NamedArrays& arrays) {
    values_ = values_of<std::byte>(arrays, key_ + ".values");
    if (const auto first = values_of<Index>(arrays, key_ + ".first_step"); !first.empty())
        first_step_ = first[0];
}

std::vector<std::byte> sample(RunView run, Gauge::Request request) {
    struct Once final : Gauge {
        const Request& request() const override { return asked; }
        Index next_step(const Clock& /*clock*/, Index /*step*/) const override {
            return std::numeric_limits<Index>::max();
        }
        void take(Readings readings) override { values = std::move(readings.values[0]); }
        Request asked;
        std::vector<std::byte> values;
    };
    const auto once = std::make_shared<Once>();
    once->asked = std::move(request);
    run.points.add(once, true);
    run.points.forget_layout();
    run.fields.check_gathered(once->asked.fields[0], once->values);
    return std::move(once->values);
}

}  // namespace halogen::detail
