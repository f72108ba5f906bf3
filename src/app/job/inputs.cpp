#include <fmt/format.h>

#include <halogen/app/job/inputs.hpp>
#include <halogen/io/input/forcing.hpp>

namespace halogen::detail {
namespace {

/// The time at which the run ends if that is known, and otherwise the present.
double last_forced_time(const Simulation& simulation, const Request& request) {
    const RunRecord& run = simulation.record();
    const Goal goal = request.goal();
    if (simulation.model().type().chooses_dt())
        return goal.step == never ? goal.time.value_or(run.time()) : run.time();
    const Index last =
        goal.time ? std::min(goal.step, step_reaching(run.clock, run.step, *goal.time)) : goal.step;
    if (last == never) return run.time();
    return std::min(run.clock.time_at(last), goal.time.value_or(HUGE_VAL));
}

}  // namespace

InputGrid input_grid(const Communicator& ranks, const Request& request, bool spacing_is_typed) {
    InputGrid grid;
    ranks.agree([&] {
        if (ranks.rank() != 0) return;
        const Schema& schema = request.schema();
        std::vector<FilePlacement> files;
        for (const auto* inputs : {&request.init, &request.forcing}) {
            LoadOptions options = request.loading;
            if (inputs == &request.forcing) options.record = 0;
            for (const auto& [field, source] : *inputs) {
                const GridInput input(source, schema.fields[loadable_field(schema, field)],
                                      schema.dims, std::nullopt, options);
                if (input.size()) files.push_back(input.placement());
            }
        }
        Geometry defaults{schema.dims, {}, request.options.spacing, request.options.origin};
        for (int axis = 1; axis < schema.dims; ++axis)  // One number holds for all axes.
            if (defaults.spacing[axis] == 0) defaults.spacing[axis] = defaults.spacing.x;
        grid = common_grid(files, request.loading.length_unit, !spacing_is_typed, defaults);
        for (int axis = 0; axis < schema.dims; ++axis)
            for (const FilePlacement& file : files)
                if (const auto& own = file.axes[axis];
                    own && !own->edges.empty() && !has_field(request.model.type().stretched, axis))
                    throw InputError(
                        fmt::format("{} has unevenly spaced coordinates '{}', but {} does not say "
                                    "that {} may be "
                                    "stretched: interpolate the file to even ones; or else {}",
                                    file.label, own->name, schema.model, "xyz"[axis],
                                    way_to_ignore_coordinates));
    });
    InputGrid shared{ranks.broadcast(grid.size), ranks.broadcast(grid.spacing),
                     ranks.broadcast(grid.origin)};
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double>& edges = shared.edges[axis] = grid.edges[axis];
        edges.resize(ranks.broadcast(edges.size()));
        ranks.merge(std::as_writable_bytes(std::span(edges)));
    }
    return shared;
}

void load_inputs(Simulation& simulation, const Request& request) {
    for (const auto& [field, source] : request.init)
        load_field(simulation, field, source, request.loading);
}

std::string unfilled_medium_text(const std::string& field) {
    return fmt::format(
        "the medium {0} is zero everywhere: fill it with --init {0}=FILE, or give the model a "
        "medium function",
        field);
}

std::function<void()> add_forcing(Simulation& simulation, EventLoop* loop, const Request& request,
                                  bool applies_now) {
    std::vector<std::shared_ptr<Forcing>> all;
    for (const auto& [field, source] : request.forcing) {
        const auto& forcing = all.emplace_back(std::make_shared<Forcing>(
            simulation, field, source, request.loading, request.forcing_dt));
        if (applies_now) forcing->apply();
        if (loop == nullptr) continue;
        // The last step may pass --until, and then nothing reads what lies beyond.
        const auto update = [forcing, &simulation, &request] {
            forcing->apply(request.at_goal(simulation.record()));
        };
        loop->add(request.forcing_every, update);
        loop->land_on([forcing](double now) { return forcing->next_record_after(now); }, update);
    }
    return [all, &simulation, &request] {
        for (const auto& forcing : all) forcing->require(last_forced_time(simulation, request));
    };
}

}  // namespace halogen::detail
