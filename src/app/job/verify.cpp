#include <fmt/format.h>

#include <halogen/app/job/inputs.hpp>
#include <halogen/app/job/verify.hpp>
#include <halogen/app/report/resources_used.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/simulators/loop/verifier.hpp>
#include <halogen/simulators/planning/setup.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen::detail {
namespace {

constexpr std::array depths{1, 2, 3, 4, 8};
constexpr int steps = 19;  ///< A prime, so that each depth above 1 ends with a short round.

/// The run's own split, on a grid that ends in a partial tile and is thick enough for depth 4.
EngineOptions small_run(const Communicator& ranks, const Request& request) {
    const ModelType& type = request.model.type();
    EngineOptions options = request.simulator_options();
    const Boundaries boundaries = make_boundaries(type, options.boundary);
    const Geometry grid = make_spacetime(type, options, boundaries).geometry;
    const Partition partition =
        decompose(type, grid, boundaries, options, ranks.size(), ranks.size()).partition;

    constexpr std::array<Coord, 3> small{{{2503, 1, 1}, {277, 61, 1}, {71, 23, 19}}};
    for (int axis = 0; axis < grid.dims; ++axis) {
        const int thick = partition.layout()[axis] * 4 * std::max(type.reach(), 1) + 1;
        const int length = std::max(small[grid.dims - 1][axis], thick);
        // An even axis stays even, as a red-black model may need.
        options.size[axis] = std::min(grid.size[axis], length + (1 - grid.size[axis] % 2));
        if (std::vector<double>& edges = options.edges[axis]; !edges.empty()) {
            edges.erase(edges.begin(), edges.begin() + (grid.size[axis] - options.size[axis]) / 2);
            edges.resize(options.size[axis] + 1);
        }
    }
    if (partition.working_ranks() == ranks.size()) options.ranks = partition.layout();
    options.balance_every = 0;
    options.switches.poison = true;
    return options;
}

/// The middle of each field that --init or --forcing fills, cut to `size`.
std::vector<GivenField> inputs_cut_to(Coord size, const Request& request) {
    if (request.init.empty() && request.forcing.empty()) return {};
    Simulation whole(request.model, request.simulator_options());
    Box middle = whole.geometry().box();
    for (int axis = 0; axis < request.dims(); ++axis) {
        const int low = (middle.high[axis] - size[axis]) / 2;
        middle = with_range(middle, axis, low, low + size[axis]);
    }
    std::vector<GivenField> given;
    add_forcing(whole, nullptr, request, true);
    load_inputs(whole, request);
    std::vector<FieldSource> inputs = request.forcing;
    inputs.insert(inputs.end(), request.init.begin(), request.init.end());
    for (const auto& [name, source] : inputs) {
        const int field = whole.fields().schema().find(name);
        given.push_back({field, whole.fields().gather(field, middle)});
    }
    return given;
}

/// What the program injects into the small grid.
std::vector<Source> sources_for(const Program& program, const Request& request,
                                const Options& options, const std::vector<GivenField>& given) {
    if (!program.sources) return {};
    const AnySimulator small = program.make(request.model, options);
    for (const auto& [field, values] : given)
        small.simulation->fields().scatter(field, small.simulation->geometry().box(),
                                           values.data());
    small.simulation->renew_sources([&] { program.sources(small.object.get()); });
    return small.simulation->points().sources();
}

std::vector<Backend> backends_at_hand(const Communicator& ranks, const Request& request) {
    const auto on_any_rank = [&](bool holds) { return ranks.reduce(holds ? 1 : 0, MPI_MAX) == 1; };
    if (on_any_rank(request.how.backend != Backend::automatic)) return {request.how.backend};
    if (on_any_rank(request.model.type().has_cuda_kernels() && device_count() > 0))
        return {Backend::cpu, Backend::automatic};
    return {Backend::cpu};
}

/// Compares each variant of the stepper, and returns how the last one ran.
RunInfo compare_variants(const Communicator& ranks, const Verifier& verifier, EngineOptions options,
                         Console& console) {
    for (options.switches.variant = 0;; ++options.switches.variant) {
        const auto [run, difference] = verifier.compare(options);
        const std::string how =
            fmt::format("{}, at depth {}", resources_used(ranks, run).text(), run.max_depth);
        if (difference)
            throw Error(
                fmt::format("{} (on {}: {})", *difference, how, ranks.broadcast(run.variant)));
        const int variants = ranks.reduce(run.variants, MPI_MAX);
        if (options.switches.variant + 1 < variants) continue;
        console.say(fmt::format("  {}, {}: the same bits", how, counted(variants, "variant")));
        return run;
    }
}

}  // namespace

// Each member is stepped as a run of its own would be, so the first stands for all.
void verify(const Communicator& ranks, const Program& program, const Request& asked,
            Console& console) {
    Request request = asked;
    request.model = ModelInstance(asked.model.type(), asked.model.data());
    if (std::exchange(request.options.members, 0) > 0) request.how.ranks = {};
    EngineOptions options = small_run(ranks, request);
    console.say(fmt::format(
        "{}, {} cells, {} steps, against the reference stepper:", request.schema().model,
        size_text(options.size, request.dims()), steps));
    const std::vector<GivenField> given = inputs_cut_to(options.size, request);
    const GivenPoints points{sources_for(program, request, options, given)};
    std::optional<Verifier> verifier;
    ranks.agree([&] {
        verifier.emplace(request.model, options, steps, given, Verifier::Probing::on, points);
    });
    if (!verifier->cells_changed())
        console.warn(
            "warning: no cell changes in these steps, so they show little: start from other "
            "cells, with initial or --init");
    if (const std::string fault = request.how.backend == Backend::automatic ? device_fault() : "";
        !fault.empty())
        console.warn("warning: only the CPU is verified, as " + fault);
    for (const Backend backend : backends_at_hand(ranks, request)) {
        options.backend = backend;
        for (const int depth : depths) {
            options.depth = depth;
            if (compare_variants(ranks, *verifier, options, console).max_depth < depth) break;
        }
    }
    if (!verifier->reads_seen().empty())
        console.say(
            "The model has no list of its reads. These mattered in the cells that were tried:\n" +
            verifier->reads_seen());
    console.say("verified");
}

}  // namespace halogen::detail
