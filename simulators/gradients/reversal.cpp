#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/simulators/gradients/feeds.hpp>
#include <halogen/simulators/gradients/replay.hpp>
#include <halogen/simulators/gradients/reversal.hpp>
#include <halogen/simulators/gradients/trace_weights.hpp>
#include <halogen/simulators/loop/poll_pace.hpp>

namespace halogen::detail {
namespace {

void check(const Taping& tape, const Reversal& reversal) {
    if (reversal.adjoint.placement() != tape.simulation().placement() ||
        &reversal.adjoint == &tape.simulation() || reversal.adjoint.step() != 0)
        throw InputError("an adjoint must be made from its tape, and must not have taken a step");
    for (const Parameter& given : reversal.adjoint.model().parameters())
        if (given.name == "taped_end" && given.value.value() != tape.last_step())
            throw InputError("the tape has grown since the adjoint was made from it");
    if (reversal.changes.size() != tape.changes().size())
        throw Error("the tape has changes that the adjoint does not undo");
}

}  // namespace

Follower adjoint_follower(Taping& tape, const ModelInstance& adjoint) {
    tape.require_whole();
    Simulation& taped = tape.simulation();
    const RunRecord& start = tape.start();
    if (adjoint.type().schema.dims != start.geometry.dims)
        throw InputError("an adjoint needs as many dimensions as its model");
    if (taped.communicator().reduce(
            taped.space() == Space::device && !adjoint.type().has_cuda_kernels() ? 1 : 0,
            MPI_MAX) != 0)
        throw InputError(
            "the taped model runs on a GPU, but its adjoint was compiled without CUDA");

    Follower follower{adjoint, options_beside(tape), taped.placement(), start.boundaries};
    follower.model.set_members(start.members);
    std::vector<Parameter> known = tape.model().parameters();
    const auto add = [&](const char* name, auto value) {
        known.push_back({name, Scalar::at(scalar_type_of<decltype(value)>(), &value)});
    };
    add("taped_end", tape.last_step());
    add("taped_base_step", start.clock.base_step);
    add("taped_base_time", start.clock.base_time);
    for (const Parameter& own : adjoint.parameters())
        if (const auto found = std::ranges::find(known, own.name, &Parameter::name);
            found != known.end())
            follower.model.set_parameter(*found);

    follower.point_faces.entries.clear();
    for (const char* prefix : {"bar_", "source_"})
        for (const auto& [field, component, face, rule] : start.boundaries.entries)
            follower.point_faces.entries.push_back({prefix + field, component, face, rule});
    Boundaries zeros = start.boundaries;
    zeros.entries.clear();
    for (auto& faces : zeros)
        if (faces[0].kind != BoundaryKind::periodic) faces = {};
    follower.options.boundary = boundaries_text(zeros, start.geometry.dims);
    follower.options.depth = 1;
    if (taped.fields().domain().partition.working_ranks() == taped.communicator().size())
        follower.options.ranks = taped.info().layout;
    return follower;
}

void go_back(Taping& tape, const Reversal& reversal) {
    tape.require_whole();
    check(tape, reversal);
    Simulation& adjoint = reversal.adjoint;
    std::vector<TraceSource> traces;
    traces.reserve(reversal.traces.size());
    for (const TraceWeights& weights : reversal.traces)
        traces.emplace_back(tape, adjoint, weights, static_cast<int>(traces.size()));

    std::map<Simulation*, Feeds> feeds;
    const auto feeds_at = [&](Index position) -> Feeds* {
        const Taping::Change* change = tape.change_at(position);
        Simulation* follower = change ? reversal.changes[change->number].follower : &adjoint;
        if (follower == nullptr) return nullptr;
        return &feeds.try_emplace(follower, tape, *follower, change == nullptr).first->second;
    };
    PollPace pace;
    Index calls = 0;
    const auto poll = [&] {
        if (!reversal.is_interrupted || !pace.is_due(++calls)) return;
        adjoint.wait();
        pace.run(adjoint.communicator(), calls, [&] {
            if (adjoint.communicator().reduce(reversal.is_interrupted() ? 1 : 0, MPI_MAX) != 0)
                throw Error("the gradient was interrupted");
        });
    };
    TapeReplay replay(tape, poll);
    for (Index position = tape.length(); position >= 0; --position) {
        const Frame frame = replay.frame_at(position);
        if (position < tape.length()) {
            if (Feeds* own = feeds_at(position)) own->load_before(frame);
            if (const Taping::Change* change = tape.change_at(position)) {
                reversal.changes[change->number].undo();
            } else {
                for (TraceSource& source : traces)
                    source.add_row_if_left(tape.step_at(position + 1));
                adjoint.prepare_to_step();
                adjoint.advance(1, HUGE_VAL);
            }
        }
        if (Feeds* own = position > 0 ? feeds_at(position - 1) : nullptr) own->load_after(frame);
        poll();
    }
    feeds.clear();
    adjoint.points().flush();
    adjoint.update_views();
    try {
        adjoint.fields().check_finite();
    } catch (const Error& error) {
        throw Error(fmt::format("the gradient is not finite: in the adjoint, {}", error.what()));
    }
}

}  // namespace halogen::detail
