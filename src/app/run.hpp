#pragma once

#include <halogen/app/job/program.hpp>
#include <halogen/simulators/simulator.hpp>

namespace halogen {
namespace detail {

template <class M>
MonitorType describe_monitors() {
    using Monitors = typename M::Monitors;
    constexpr bool measures = requires(const M& model, Simulator<M>& simulator) {
        { model.monitors(simulator) } -> std::same_as<Monitors>;
    };
    static_assert(HasFields<Monitors>, "Monitors needs HALOGEN_FIELDS(Monitors, member, ...).");
    static_assert(measures, "A model with Monitors needs 'Monitors monitors(auto& sim) const'.");
    MonitorType type;
    if constexpr (HasFields<Monitors> && measures) {
        static_assert(!share_a_name(Monitors::halogen_field_names(),
                                    std::array<std::string_view, 2>{"step", "time"}),
                      "A monitor cannot be named step or time, as monitors.csv uses those names.");
        type.fields = describe_fields<Monitors>();
        type.size = sizeof(Monitors);
        type.measure = [](void* simulator, void* values) {
            auto& typed = *static_cast<Simulator<M>*>(simulator);
            new (values) Monitors(typed.model().monitors(typed));
        };
        if constexpr (requires(const M& model, const Monitors& values) { model.converged(values); })
            type.converged = [](const void* model, const void* values) -> bool {
                return static_cast<const M*>(model)->converged(
                    *static_cast<const Monitors*>(values));
            };
    }
    return type;
}

template <class M>
Program describe_program(const RunOptions& defaults, const Extras<M>& extras) {
    const M model{};
    Program program(model_type(model), &model, defaults, extras.flags);
    program.make = [](const ModelInstance& chosen, const Options& options) {
        const auto made = std::make_shared<Simulator<M>>(chosen, EngineOptions(options));
        return AnySimulator{made, &static_cast<Simulation&>(*made), &loop_of(*made)};
    };
    if (extras.configure)
        program.configure = [&extras](void* chosen, RunOptions& options) {
            extras.configure(*static_cast<M*>(chosen), options);
        };
    const auto untyped = [](const auto& extra) -> std::function<void(void*)> {
        if (!extra) return {};
        return [&extra](void* made) { extra(*static_cast<Simulator<M>*>(made)); };
    };
    program.start = untyped(extras.start);
    program.events = untyped(extras.events);
    program.sources = untyped(extras.sources);
    if constexpr (check_monitor_names<M>() && requires { typename M::Monitors; })
        program.monitors = describe_monitors<M>();
    return program;
}

}  // namespace detail

/// A whole program for a model: flags, input, output, checkpoints and progress. Every rank of the
/// job calls it. It prints what goes wrong in place of throwing, and returns the exit status:
/// 0 done, 1 failed, 2 bad usage or input, 3 stopped early with a checkpoint.
template <class Model>
int run([[maybe_unused]] int argc, [[maybe_unused]] char** argv,
        [[maybe_unused]] const RunOptions& defaults = {},
        [[maybe_unused]] const Extras<Model>& extras = {}) {
    if constexpr (detail::is_model<Model>) {
        return detail::run_program(argc, argv, detail::describe_program(defaults, extras));
    } else {
        return 1;
    }
}

}  // namespace halogen
