#pragma once

// Each member of a run against the reference stepper on that member alone.

#include <halogen/fields/points/traces.hpp>
#include <halogen/simulators/loop/event_loop.hpp>
#include <halogen/simulators/planning/setup.hpp>
#include <halogen/simulators/stepping/reference/reference_stepper.hpp>

#include "simulators/change_checks.hpp"
#include "simulators/same_bits_gpu_test.hpp"

namespace test {

/// One member's problem, and what the reference stepper makes of it.
class LoneMember {
public:
    LoneMember(ModelInstance model, Options options, int member, GivenPoints points, int steps)
        : member_(member), points_(std::move(points)), traces_(points_.records.size()) {
        const ModelType& type = model.type();
        options.seed += member;
        const Boundaries faces = make_boundaries(type, options.boundary);
        const Spacetime spacetime = make_spacetime(type, options, faces);
        model.prepare(spacetime.geometry, options.dt);
        ReferenceStepper reference(model, spacetime, faces, spacetime.geometry.box());
        reference.initialise();
        reference.set_sources(points_.sources);
        const RunRecord run{.geometry = spacetime.geometry, .clock = {}, .boundaries = faces};
        for (int step = 0; step < steps; ++step) {
            reference.advance();
            for (std::size_t i = 0; i < traces_.size(); ++i) {
                const Gauge::Request& asked = points_.records[i];
                const PointWeights weights(run, type.schema.fields[asked.fields[0]], asked.points,
                                           asked.interpolation, "point");
                std::ranges::copy(reference.values_at(asked.fields[0], weights),
                                  std::back_inserter(traces_[i]));
            }
        }
        for (int field = 0; field < std::ssize(type.schema.fields); ++field)
            if (type.schema.fields[field].role != FieldRole::scratch)
                fields_[field] = reference.values(field);
    }

    /// While it is the chosen member.
    void add_points(Simulation& all) {
        for (const Source& source : points_.sources)
            all.inject(all.cells().for_each_member(source));
        for (const Gauge::Request& asked : points_.records)
            recordings_.push_back(Recording::start(all, all.cells().for_each_member(asked)));
    }

    void expect_traces(const std::string& what) {
        for (std::size_t i = 0; i < traces_.size(); ++i)
            TSM_ASSERT(what.c_str(), recordings_[i]->values() == traces_[i]);
        recordings_.clear();
    }

    /// While it is the chosen member. A sample is the last row of a trace.
    void expect_samples(Simulation& all, const std::string& what) const {
        for (std::size_t i = 0; i < traces_.size(); ++i) {
            const auto found = sample(all, all.cells().for_each_member(points_.records[i]));
            TSM_ASSERT(what.c_str(),
                       !found.empty() &&
                           std::ranges::equal(found, std::span(traces_[i]).last(found.size())));
        }
    }

    void expect_fields(Simulation& all, const std::string& what) const {
        for (const auto& [field, expected] : fields_) {
            const std::vector<std::byte> found = all.cells().read(field, all.geometry().box());
            TSM_ASSERT(fmt::format("{}: member {}, field {}", what, member_, field).c_str(),
                       std::ranges::equal(
                           std::span(found).subspan(member_ * expected.size(), expected.size()),
                           expected));
        }
    }

private:
    int member_;
    GivenPoints points_;
    std::map<int, std::vector<std::byte>> fields_;
    std::vector<std::vector<std::byte>> traces_;
    std::vector<std::shared_ptr<Recording>> recordings_;
};

/// The model, with real parameters that differ a little from member to member.
inline ModelInstance variant_of(ModelInstance model, int member) {
    for (const Parameter& parameter : model.parameters())
        if (const ScalarType type = parameter.value.type; is_floating(type))
            model.set_parameter(
                {parameter.name,
                 Scalar::convert(type, parameter.value.value() * (1 - member / 64.0)).value()});
    return model;
}

inline void expect_members_of(const ModelInstance& model, Cases& cases) {
    const Options problem = cases.problem(model, small_grids[model.type().schema.dims - 1]);
    const int count = cases.between(1, 5), steps = cases.between(5, 11);
    // A GPU has other kernels for members whose models differ.
    const bool varies = cases.between(0, 1) == 0;
    std::vector<ModelInstance> models;
    std::vector<LoneMember> alone;
    for (int member = 0; member < count; ++member) {
        models.push_back(variant_of(model, varies ? member : 0));
        alone.emplace_back(models.back(), problem, member,
                           cases.between(0, 2) == 0 ? GivenPoints{} : cases.points(model, problem),
                           steps);
    }
    std::vector<const void*> each;
    each.reserve(models.size());
    for (const ModelInstance& one : models) each.push_back(one.data());

    EngineOptions options = cases.way(model, problem);
    if (options.ranks.z > 1 || cases.between(0, 1) == 0) options.ranks = {};
    options.guard = false;
    options.switches.poison = true;
    options.balance_every = cases.between(0, 3);
    const std::string what = fmt::format("{} of {} on {}, {}", count, model.type().schema.model,
                                         size_text(options.size, 3), options.boundary);
    Simulation all(ModelInstance(model.type(), each), options);
    all.cells().each_member([&](int member) { alone[member].add_points(all); });
    EventLoop loop(all);
    loop.run({2});
    const auto saved = all.save();
    loop.run({4});
    all.restore(saved.get());
    loop.run({steps});
    for (LoneMember& member : alone) {
        member.expect_fields(all, what);
        member.expect_traces(what);
    }
    all.cells().each_member([&](int member) { alone[member].expect_samples(all, what); });
}

inline void expect_the_bits_of_lone_runs(Backend backend) {
    Cases cases(backend, 200 + world_size());
    for (const ModelInstance& model : zoo())
        for (int i = 0; i < (world_size() > 2 ? 1 : 3) && !model.type().chooses_dt(); ++i)
            expect_members_of(model, cases);
}

}  // namespace test

class MembersTest : public CxxTest::TestSuite {
public:
    static constexpr auto cpu = halogen::Backend::cpu;

    void test_the_zoo() { test::expect_the_bits_of_lone_runs(cpu); }
    void test_calls_for_each_member() { test::expect_calls_for_each_member(cpu); }

    void test_ranks_take_whole_members_first() {
        using namespace halogen::detail;
        const ModelType& type = test::from_zoo("Lopsided<float, 3, 1, false>").type();
        const auto layout = [&](int members, int ranks) {
            const halogen::Options options{.size = {40, 60, 50}, .members = members};
            const auto grid = make_spacetime(type, options, {}).geometry;
            return decompose(type, grid, {}, options, ranks).partition.layout();
        };
        TS_ASSERT_EQUALS(layout(7, 3), (halogen::Coord{1, 1, 3}));
        TS_ASSERT_EQUALS(layout(2, 6), (halogen::Coord{1, 3, 2}));
        TS_ASSERT_EQUALS(layout(3, 4), (halogen::Coord{2, 2, 1}));
    }
};

class MembersGpuTest : public CxxTest::TestSuite {
public:
    void test_the_zoo() { test::expect_the_bits_of_lone_runs(test::gpu()); }
    void test_calls_for_each_member() { test::expect_calls_for_each_member(test::gpu()); }
};
