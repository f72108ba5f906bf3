#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/planning/face_checks.hpp>
#include <halogen/simulators/planning/round_plan.hpp>
#include <halogen/simulators/planning/setup.hpp>

namespace halogen::detail {
namespace {

/// Whether halos of that width would add too much to a rank's memory and work.
bool too_wide(const Partition& partition, int width) {
    double owned = 1, stored = 1;
    for (int axis = 0; axis < partition.dims(); ++axis) {
        const int parts = partition.layout()[axis];
        const double size = 1.0 * partition.cuts(axis).back() / parts;
        const int sides = partition.periodic(axis) ? 2 : std::min(parts - 1, 2);
        owned *= size;
        stored *= size + 1.0 * sides * width;
    }
    // A small box is bound by latency, and may double. Up to a middling one, memory is no concern.
    constexpr double share = 0.1, small = 1 << 19, middling = 1 << 23;
    return stored - owned >
           std::max({share * owned, 2 * share * std::min(owned, middling), std::min(owned, small)});
}

/// The item by which an option says that the model's function `boundary` may go unused.
constexpr std::string_view no_model = "no-model";

struct BoundaryOption {
    Boundaries faces;
    bool has_no_model;
};

// Faces that the text leaves out go to the model's function, unless the text says where that
// applies.
BoundaryOption parse_option(std::string_view text, int dims, bool has_function) {
    std::vector<std::string> items = boundary_items(text);
    const bool has_no_model = std::erase(items, no_model) > 0;
    const bool names_model =
        std::ranges::any_of(items, [](const std::string& item) { return item.ends_with("model"); });
    if (has_function && !has_no_model && !names_model) items.insert(items.begin(), "model");
    return {parse_boundaries(fmt::format("{}", fmt::join(items, ",")), dims), has_no_model};
}

BoundaryOption parse_option(const ModelType& type, std::string_view text) {
    return parse_option(text, type.schema.dims, type.checked_ghost != nullptr);
}

/// A grid that is periodic on all axes has no faces, so it ignores nothing.
bool ignores_function(const ModelType& type, const Boundaries& boundaries) {
    const Periodic periodic = periodic_axes(boundaries);
    return type.checked_ghost != nullptr && !has_model_ghosts(boundaries) &&
           std::ranges::count(periodic, true) < type.schema.dims;
}

void check_for_members(const ModelType& type) {
    const Schema& schema = type.schema;
    if (type.chooses_dt())
        throw InputError(fmt::format(
            "members share one clock, so {} cannot have stable_dt with them: give it a fixed dt",
            schema.model));
    if (std::ranges::count(schema.fields, "member", &FieldInfo::name) > 0)
        throw InputError(fmt::format(
            "with members, {} cannot have a field named member, as the files use that name",
            schema.model));
}

/// How many groups of ranks share out the members. Ranks take whole members before they cut one.
int groups_for(const Options& options, int ranks) {
    const Coord asked = options.ranks;
    if (options.members == 0) return 1;
    if (asked == Coord{})
        return ranks <= options.members ? ranks : std::gcd(ranks, options.members);
    const Index each = Index{asked.x} * std::max(asked.y, 1);
    if (asked.z > 1 || each < 1 || ranks % each != 0 || ranks / each > options.members)
        throw InputError(fmt::format(
            "with members, the layout of ranks says how each is cut in x and y, and cannot be "
            "{}x{}x{} for {} on {}",
            asked.x, std::max(asked.y, 1), std::max(asked.z, 1), counted(options.members, "member"),
            counted(ranks, "rank")));
    return static_cast<int>(ranks / each);
}

std::string option_text(const ModelType& type, const BoundaryOption& option) {
    const std::string faces = boundaries_text(option.faces, type.schema.dims);
    return option.has_no_model ? fmt::format("{},{}", faces, no_model) : faces;
}

}  // namespace

Boundaries make_boundaries(const ModelType& type, std::string_view text) {
    const auto [boundaries, has_no_model] = parse_option(type, text);
    check_boundaries(type, boundaries);
    if (!has_no_model && ignores_function(type, boundaries))
        throw InputError(fmt::format(
            "the boundary '{0}' leaves the function boundary of {1} unused: give some face the "
            "kind 'model', or write '{0},{2}' if that is meant",
            text, type.schema.model, no_model));
    return boundaries;
}

Boundaries parse_boundary_option(std::string_view text, int dims, bool has_function) {
    return parse_option(text, dims, has_function).faces;
}

std::string boundary_option(const ModelType& type, const Boundaries& boundaries) {
    return option_text(type, {boundaries, ignores_function(type, boundaries)});
}

std::string changed_boundary(const ModelType& type, std::string_view before,
                             std::string_view faces) {
    const char* const comma = before.empty() || faces.empty() ? "" : ",";
    return option_text(type, parse_option(type, fmt::format("{}{}{}", before, comma, faces)));
}

void check_dt(double dt) {
    if (!(dt > 0) || !std::isfinite(dt))
        throw InputError(fmt::format("dt is {}, but must be a positive number", dt));
}

void check_origin(Point origin, const Edges& edges) {
    constexpr double rounding = 1e-6;  // Of the first cell's width.
    for (int axis = 0; axis < 3; ++axis)
        if (const std::vector<double>& own = edges[axis];
            own.size() > 1 && origin[axis] != 0 &&
            std::abs(origin[axis] - own[0]) > rounding * std::abs(own[1] - own[0]))
            throw InputError(fmt::format(
                "{0} begins at {1} by the origin, but at {2} by its edges: move the edges, or give "
                "0 as the origin in {0}",
                "xyz"[axis], origin[axis], own[0]));
}

Spacetime make_spacetime(const ModelType& type, const Options& options,
                         const Boundaries& boundaries) {
    const Geometry geometry =
        with_periods(make_geometry(type.schema.dims, options.size, options.spacing, options.origin,
                                   options.edges),
                     periodic_axes(boundaries));
    check_origin(options.origin, options.edges);
    check_geometry(type, geometry, boundaries);
    check_dt(options.dt);
    if (make_stack(options.members, geometry.size).members > 0) check_for_members(type);
    return {geometry, inside_of(geometry.box(), periodic_axes(boundaries)), Clock{options.dt},
            options.seed};
}

int shallower(int depth) {
    for (const int usual : {48, 32, 24, 16, 12, 8, 6, 4, 3, 2})
        if (usual < depth) return usual;
    return 1;
}

Decomposition decompose(const ModelType& type, const Geometry& geometry,
                        const Boundaries& boundaries, const EngineOptions& options, int ranks,
                        int ranks_per_node) {
    if (options.depth < 0)
        throw InputError(fmt::format("the depth is {}, but must be positive", options.depth));
    const Periodic periodic = periodic_axes(boundaries);
    const int reach = std::max(step_reach(type, boundaries), 1);
    const int groups = groups_for(options, ranks);
    Geometry to_cut = geometry;
    if (options.members > 0) {
        to_cut.size.z = 1;
        ranks_per_node = std::gcd(ranks_per_node, ranks / groups);
    }
    const Coord layout =
        choose_layout(to_cut, periodic, reach, ranks / groups, options.ranks, ranks_per_node);
    Decomposition result{Partition(geometry, periodic, layout, ranks_per_node), reach};
    const Partition& partition = result.partition;

    result.loopback = options.switches.loopback;
    for (int axis = 0; axis < geometry.dims; ++axis) {
        result.has_halos = result.has_halos || periodic[axis] || layout[axis] > 1;
        result.loopback = result.loopback && geometry.size[axis] >= reach;
    }

    constexpr int deepest = 1024, widest_halo = 128;
    int depth = options.depth > 0 ? std::min(options.depth, deepest) : geometry.dims == 3 ? 12 : 48;
    if (type.chooses_dt()) depth = 1;
    if (result.has_halos) depth = std::min(depth, std::max(widest_halo / reach, 1));
    for (int axis = 0; axis < geometry.dims; ++axis)
        if (layout[axis] > 1 || (periodic[axis] && result.loopback))
            depth = std::min(depth, partition.thinnest(axis) / reach);
    while (options.depth == 0 && depth > 1 && too_wide(partition, depth * reach))
        depth = shallower(depth);
    result.max_depth = depth;
    if (options.members > 0) result.partition = partition.stacked(options.members, groups);
    return result;
}

}  // namespace halogen::detail
