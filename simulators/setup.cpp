#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/setup.hpp>

namespace halogen::detail {
namespace {

Periodic periodic_axes(int dims, const Boundaries& boundaries) {
    Periodic periodic{};
    for (int axis = 0; axis < dims; ++axis)
        periodic[axis] = boundaries[axis][0].kind == BoundaryKind::periodic;
    return periodic;
}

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
    // A small box is bound by latency, and may double.
    constexpr double share = 0.1, small = 1 << 19;
    return stored - owned > std::max(share * owned, std::min(owned, small));
}

}  // namespace

void check_boundaries(const ModelType& type, const Boundaries& boundaries) {
    const Schema& schema = type.schema;
    for (int face = 0; face < 2 * schema.stencil.dims; ++face) {
        const Boundary& rule = boundaries[face / 2][face % 2];
        if (rule.kind == BoundaryKind::model && type.checked_ghost == nullptr)
            throw InputError(
                fmt::format("the boundary 'model' needs a function boundary(ghost), which {} lacks",
                            schema.model));
        for (int i = 0; i < type.cell_fields && rule.kind == BoundaryKind::fixed; ++i)
            if (const FieldInfo& field = schema.fields[i]; !Scalar::convert(field.type, rule.value))
                throw InputError(
                    fmt::format("the boundary fixed:{} does not fit the field {}, of type {}",
                                rule.value, field.name, type_name(field.type)));
    }
}

Boundaries make_boundaries(const ModelType& type, std::string_view text) {
    const Boundaries boundaries = parse_boundaries(text, type.schema.stencil.dims);
    check_boundaries(type, boundaries);
    return boundaries;
}

void check_dt(double dt) {
    if (!(dt > 0) || !std::isfinite(dt))
        throw InputError(fmt::format("dt is {}, but must be a positive number", dt));
}

Box inside_of(const Geometry& geometry, const Boundaries& boundaries) {
    constexpr int endless = std::numeric_limits<int>::max() - (1 << 16);
    const Periodic periodic = periodic_axes(geometry.dims, boundaries);
    Box inside = geometry.box();
    for (int axis = 0; axis < 3; ++axis)
        if (periodic[axis]) inside = with_range(inside, axis, -endless, endless);
    return inside;
}

Context make_context(const ModelType& type, const Options& options, const Boundaries& boundaries) {
    const Geometry geometry =
        make_geometry(type.schema.stencil.dims, options.size, options.spacing, options.origin);
    check_dt(options.dt);
    return {geometry, inside_of(geometry, boundaries), Clock{options.dt}, options.seed};
}

int shallower(int depth) {
    for (const int usual : {48, 32, 24, 16, 12, 8, 6, 4, 3, 2})
        if (usual < depth) return usual;
    return 1;
}

Decomposition decompose(const ModelType& type, const Geometry& geometry,
                        const Boundaries& boundaries, const ControlledOptions& options, int ranks,
                        int ranks_per_node) {
    if (options.depth < 0)
        throw InputError(fmt::format("the depth is {}, but must be positive", options.depth));
    const Periodic periodic = periodic_axes(geometry.dims, boundaries);
    const int reach = std::max(type.reach(), 1);
    const Coord layout = choose_layout(geometry, periodic, reach, ranks, options.ranks);
    Decomposition result{Partition(geometry, periodic, layout, ranks_per_node)};
    const Partition& partition = result.partition;

    result.loopback = options.controls.loopback;
    for (int axis = 0; axis < geometry.dims; ++axis) {
        result.has_halos = result.has_halos || periodic[axis] || layout[axis] > 1;
        result.loopback = result.loopback && geometry.size[axis] >= reach;
    }

    constexpr int deepest = 1024, widest_halo = 128;
    int depth = options.depth > 0 ? std::min(options.depth, deepest) : geometry.dims == 3 ? 12 : 48;
    if (result.has_halos) depth = std::min(depth, std::max(widest_halo / reach, 1));
    for (int axis = 0; axis < geometry.dims; ++axis)
        if (layout[axis] > 1 || (periodic[axis] && result.loopback))
            depth = std::min(depth, partition.thinnest(axis) / reach);
    while (options.depth == 0 && depth > 1 && too_wide(partition, depth * reach))
        depth = shallower(depth);
    result.max_depth = depth;
    return result;
}

Box stored_cells(const ModelType& type, const Halo& halo, int max_depth) {
    if (halo.owned().empty()) return {};
    const Stencil& stencil = type.schema.stencil;
    const Box ghosts = grow(halo.owned(), on_axes(stencil.dims, stencil.radius));
    Box cells = halo.with_halo(max_depth * type.reach());
    for (int axis = 0; axis < 3; ++axis)
        cells = with_range(cells, axis, std::min(cells.low[axis], ghosts.low[axis]),
                           std::max(cells.high[axis], ghosts.high[axis]));
    return cells;
}

std::vector<GridField> stored_fields(const ModelType& type, bool fuses) {
    // A single stage can overwrite the previous level as it reads it. Nothing longer can.
    const int levels = type.remembers && (fuses || type.schema.stages > 1) ? 4 : 2;
    std::vector<GridField> fields;
    for (const FieldInfo& field : type.schema.fields) {
        if (field.role == FieldRole::previous || field.role == FieldRole::output) continue;
        fields.push_back({field.type, field.components,
                          field.role == FieldRole::medium    ? 1
                          : field.role == FieldRole::scratch ? 2
                                                             : levels});
    }
    return fields;
}

HaloContents halo_contents(const ModelType& type, int steps) {
    const Schema& schema = type.schema;
    HaloContents contents{schema.fields_with_any({FieldRole::cell, FieldRole::previous}),
                          steps * type.reach(), true};
    if (steps * schema.stages > 1) return contents;
    // A single stage reads no neighbour's neighbour, nor its previous level or local fields.
    contents.fields = schema.fields_with(FieldRole::cell);
    std::erase_if(contents.fields, [&](int field) { return has_field(type.local, field); });
    contents.diagonals = schema.stencil.diagonals;
    return contents;
}

Index halo_cell_bytes(const ModelType& type) {
    const Schema& schema = type.schema;
    return std::max(
        schema.cell_bytes(schema.fields_with_any({FieldRole::cell, FieldRole::previous})),
        schema.cell_bytes(schema.fields_with(FieldRole::medium)));
}

}  // namespace halogen::detail
