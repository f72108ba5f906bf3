#include <cmath>

#include <fmt/format.h>

#include <halogen/core/text.hpp>
#include <halogen/fields/points/traces.hpp>
#include <halogen/simulators/loop/verifier.hpp>
#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/planning/setup.hpp>
#include <halogen/simulators/stepping/reference/read_survey.hpp>

namespace halogen::detail {

Verifier::Verifier(const ModelInstance& model, const Options& options, int steps,
                   std::vector<GivenField> given, Probing probing, GivenPoints points)
    : model_(model),
      given_(std::move(given)),
      points_(std::move(points)),
      traces_(points_.records.size()) {
    const ModelType& type = model.type();
    const Boundaries boundaries = make_boundaries(type, options.boundary);
    const Spacetime spacetime = make_spacetime(type, options, boundaries);
    ModelInstance prepared = model;
    prepared.prepare(spacetime.geometry, options.dt);
    ReferenceStepper reference(prepared, spacetime, boundaries, spacetime.geometry.box());
    reference.initialise(given_);
    reference.set_sources(points_.sources);
    ReadSurvey survey(type);
    for (int step = 0; step <= steps; ++step) {
        const bool probed = probing == Probing::on && (step == 1 || step == steps);
        if (probed && !type.access->is_declared())
            survey.advance(reference);
        else if (step > 0)
            reference.advance();
        auto& fields = expected_.emplace_back(type.schema.fields.size());
        for (int field = 0; field < std::ssize(fields); ++field)
            if (type.schema.fields[field].role != FieldRole::scratch)
                fields[field] = reference.values(field);
        for (std::size_t i = 0; i < traces_.size() && step > 0; ++i) {
            const Gauge::Request& asked = points_.records[i];
            const PointWeights weights(
                {.geometry = spacetime.geometry, .clock = {}, .boundaries = boundaries},
                type.schema.fields[asked.fields[0]], asked.points, asked.interpolation, "point");
            std::ranges::copy(reference.values_at(asked.fields[0], weights),
                              std::back_inserter(traces_[i]));
        }
    }
    reads_seen_ = survey.declaration();
}

bool Verifier::cells_changed() const {
    return std::ranges::any_of(expected_, [&](const auto& fields) {
        return !std::equal(fields.begin(), fields.begin() + model_.type().cell_fields,
                           expected_.front().begin());
    });
}

void Verifier::fill(Simulation& simulation) const {
    for (const auto& [field, values] : given_)
        simulation.fields().scatter(field, simulation.geometry().box(), values.data());
    for (const Source& source : points_.sources) simulation.inject(source);
}

std::optional<std::string> Verifier::difference(Simulation& simulation) const {
    const Geometry& grid = simulation.geometry();
    for (int field = 0; field < std::ssize(simulation.fields().schema().fields); ++field) {
        const FieldInfo& info = simulation.fields().schema().fields[field];
        if (info.role == FieldRole::scratch) continue;
        const std::vector<std::byte> got = simulation.fields().gather(field, grid.box());
        const std::vector<std::byte>& expected = expected_[simulation.step()][field];
        if (got == expected) continue;
        const std::size_t size = size_of(info.type);
        for (std::size_t at = 0; at < got.size(); at += size) {
            const Scalar ours = Scalar::at(info.type, &got[at]),
                         right = Scalar::at(info.type, &expected[at]);
            if (ours == right || (std::isnan(ours.value()) && std::isnan(right.value()))) continue;
            const auto number = static_cast<Index>(at / size);
            return fmt::format(
                "at step {}, {}{}{} in cell {} is {}, but the reference stepper gives {}",
                simulation.step(), info.role == FieldRole::previous ? "the previous " : "",
                info.name, info.is_array ? fmt::format("[{}]", number % info.components) : "",
                position_text(position_in(grid.box(), number / info.components), grid.dims),
                ours.text(), right.text());
        }
    }
    return std::nullopt;
}

Verifier::Verdict Verifier::compare(EngineOptions options) const {
    options.guard = false;
    const Index last = std::ssize(expected_) - 1;
    Simulation simulation(model_, options);
    fill(simulation);
    std::vector<std::shared_ptr<Recording>> recordings;
    recordings.reserve(points_.records.size());
    for (const Gauge::Request& asked : points_.records)
        recordings.push_back(Recording::start(simulation, asked));
    Verdict verdict{simulation.info(), difference(simulation)};
    // Whole rounds, since a comparison after each step would keep them from being fused.
    const int round = model_.type().chooses_dt() ? 5 : verdict.run.max_depth;
    Index good = 0;
    while (!verdict.difference && simulation.step() < last) {
        good = simulation.step();
        EventLoop(simulation).run({std::min(good + round, last)});
        verdict.difference = difference(simulation);
    }
    for (std::size_t i = 0; i < traces_.size() && !verdict.difference; ++i)
        if (recordings[i]->values() != traces_[i])
            return {verdict.run,
                    fmt::format("the traces of {} are not the reference stepper's",
                                model_.type().schema.fields[points_.records[i].fields[0]].name)};
    for (Index step = good + 1; verdict.difference && step < simulation.step(); ++step) {
        Simulation shorter(model_, options);
        fill(shorter);
        EventLoop loop(shorter);
        loop.run({good});
        loop.run({step});
        if (auto earlier = difference(shorter)) return {verdict.run, std::move(earlier)};
    }
    return verdict;
}

}  // namespace halogen::detail
