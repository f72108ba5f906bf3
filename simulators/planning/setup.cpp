#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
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

}  // namespace

void check_boundaries(const ModelType& type, const Boundaries& boundaries) {
    const Schema& schema = type.schema;
    for (int face = 0; face < 2 * schema.dims; ++face) {
        const Boundary& rule = boundaries[face / 2][face % 2];
        if (rule.kind == BoundaryKind::model && type.checked_ghost == nullptr)
            throw InputError(
                fmt::format("the boundary 'model' needs a function boundary(ghost), which {} lacks",
                            schema.model));
        for (int i = 0; i < type.cell_fields && rule.kind == BoundaryKind::antimirror; ++i)
            if (const FieldInfo& field = schema.fields[i]; !is_floating(field.type))
                throw InputError(
                    fmt::format("the boundary antimirror cannot negate the field {}, of type {}: "
                                "use a model's boundary",
                                field.name, type_name(field.type)));
        for (int i = 0; i < type.cell_fields && rule.kind == BoundaryKind::fixed; ++i)
            if (const FieldInfo& field = schema.fields[i];
                !Scalar::convert(field.stored_type(), rule.value))
                throw InputError(
                    fmt::format("the boundary fixed:{} does not fit the field {}, of type {}",
                                rule.value, field.name, type_name(field.stored_type())));
    }
}

Boundaries make_boundaries(const ModelType& type, std::string_view text) {
    const Boundaries boundaries = parse_boundaries(text, type.schema.dims);
    check_boundaries(type, boundaries);
    return boundaries;
}

void check_dt(double dt) {
    if (!(dt > 0) || !std::isfinite(dt))
        throw InputError(fmt::format("dt is {}, but must be a positive number", dt));
}

Spacetime make_spacetime(const ModelType& type, const Options& options,
                         const Boundaries& boundaries) {
    const Geometry geometry =
        make_geometry(type.schema.dims, options.size, options.spacing, options.origin);
    check_dt(options.dt);
    return {geometry, inside_of(geometry.box(), periodic_axes(boundaries)), Clock{options.dt},
            options.seed};
}

int shallower(int depth) {
    for (const int usual : {48, 32, 24, 16, 12, 8, 6, 4, 3, 2})
        if (usual < depth) return usual;
    return 1;
}

Decomposition decompose(const ModelType& type, const Geometry& geometry,
                        const Boundaries& boundaries, const TestOptions& options, int ranks,
                        int ranks_per_node) {
    if (options.depth < 0)
        throw InputError(fmt::format("the depth is {}, but must be positive", options.depth));
    const Periodic periodic = periodic_axes(boundaries);
    const int reach = std::max(step_reach(type, boundaries), 1);
    const Coord layout =
        choose_layout(geometry, periodic, reach, ranks, options.ranks, ranks_per_node);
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
    return result;
}

}  // namespace halogen::detail
