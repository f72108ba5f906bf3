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

void load_inputs(Simulation& simulation, const Request& request, Console& console) {
    for (const auto& [field, source] : request.init)
        load_field(simulation, field, source, request.loading,
                   [&](auto& line) { console.warn(line); });
}

std::function<void()> add_forcing(Simulation& simulation, EventLoop* loop, const Request& request,
                                  bool applies_now, Console& console) {
    std::vector<std::shared_ptr<Forcing>> all;
    for (const auto& [field, source] : request.forcing) {
        const auto& forcing = all.emplace_back(std::make_shared<Forcing>(
            simulation, field, source, request.loading, request.forcing_dt,
            simulation.history().notes, [&](auto& line) { console.warn(line); }));
        if (applies_now) forcing->apply();
        if (loop == nullptr) continue;
        // The last step may pass --until, and then nothing reads what lies beyond.
        loop->add(request.forcing_every, [forcing, &simulation, &request] {
            forcing->apply(request.at_goal(simulation.record()));
        });
    }
    return [all, &simulation, &request] {
        for (const auto& forcing : all) forcing->require(last_forced_time(simulation, request));
    };
}

}  // namespace halogen::detail
