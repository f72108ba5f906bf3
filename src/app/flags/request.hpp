#pragma once

#include <halogen/app/job/program.hpp>
#include <halogen/io/image/plane.hpp>
#include <halogen/io/input/load.hpp>
#include <halogen/io/recorders/checkpoints.hpp>

namespace halogen::detail {

/// A field and the file to fill it from.
struct FieldSource {
    std::string field, source;
};

/// The schedule of a NAME_every and NAME_interval pair in RunOptions; nothing if both are 0.
inline std::optional<Schedule> schedule_of(Index steps, double interval) {
    if (interval != 0) return Schedule(Time{interval});
    return steps > 0 ? std::optional<Schedule>(steps) : std::nullopt;
}

/// All that a program is asked to do: its defaults, with the flags applied.
struct Request {
    ModelInstance model;
    RunOptions options;
    Options how{};                     ///< Only its members that say how to run count.
    std::optional<int> mpi_threads{};  ///< The level of thread support to ask MPI for.

    std::vector<FieldSource> init{}, forcing{};
    LoadOptions loading{};
    Index forcing_every = 1;
    double forcing_dt = 0;
    std::string probe_columns{};
    std::vector<std::string> probe_names{};
    std::optional<Slice> snapshot_slice{};  ///< Cuts the snapshots' box once the size is known.
    std::string restart{}, report{};
    Index checkpoint_steps = 0;
    double checkpoint_seconds = 0, max_seconds = 0;
    CheckpointOptions checkpoints{};
    std::size_t output_buffer = 0;
    int plan = 0;
    bool verify = false, quiet = false;

    const Schema& schema() const { return model.type().schema; }
    int dims() const { return schema().dims; }
    bool writes() const { return options.output != "none"; }
    std::optional<Schedule> monitor_schedule() const {
        return schedule_of(options.monitor_every, options.monitor_interval);
    }
    Goal goal() const { return {options.steps.value_or(never), options.until}; }
    bool at_goal(const RunRecord& run) const {
        return run.step >= goal().step ||
               (options.until && step_reaching(run.clock, run.step, *options.until) == run.step);
    }

    Options simulator_options() const {
        Options all = how;
        all.size = options.size;
        all.spacing = options.spacing;
        all.origin = options.origin;
        all.edges = options.edges;
        // Edges override an origin that the program or an input file gives.
        for (int axis = 0; axis < 3; ++axis)
            if (!options.edges[axis].empty()) all.origin[axis] = 0;
        all.dt = options.dt;
        all.boundary = options.boundary;
        all.seed = options.seed;
        all.guard = options.guard;
        all.members = options.members;
        return all;
    }
};

/// As the other `run_program`, with `defaults` in place of the program's model and options.
int run_program(int argc, char** argv, const Program& program, const Request& defaults);

}  // namespace halogen::detail
