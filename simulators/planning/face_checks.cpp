#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/planning/face_checks.hpp>

namespace halogen::detail {
namespace {

void check_entry(const ModelType& type, const BoundaryEntry& entry) {
    const std::vector<FieldInfo>& all = type.schema.fields;
    const auto own = std::ranges::find(all, entry.field, &FieldInfo::name) - all.begin();
    const int index =
        own < type.cell_fields ? static_cast<int>(own) : type.schema.find(entry.field);
    const FieldInfo& field = all[index];
    if (index >= type.cell_fields || type.is_layered(index))
        throw InputError(
            fmt::format("the boundary names {}, but only a field of Cell that lies in no layer can "
                        "have a rule of its own",
                        field.name));
    if (entry.component >= 0 && (field.is_complex || !field.is_array))
        throw InputError(fmt::format("the boundary names {0}[{1}], but {0} is no array of reals",
                                     field.name, entry.component));
    if (entry.component >= field.components)
        throw InputError(fmt::format("the boundary names {0}[{1}], but the last is {0}[{2}]",
                                     field.name, entry.component, field.components - 1));
}

void check_rule(const FieldInfo& field, Boundary rule, int axis) {
    const std::string_view kind = kind_name(rule.kind);
    if ((rule.kind == BoundaryKind::antimirror || rule.is_on_face()) && !is_floating(field.type))
        throw InputError(
            fmt::format("the boundary {0} cannot {1} the field {2}, of type {3}: give that a rule "
                        "of its own, as in {2}.{4}=mirror",
                        kind, rule.is_on_face() ? "hold for" : "negate", field.name,
                        type_name(field.type), "xyz"[axis]));
    if (!Scalar::convert(field.stored_type(), rule.value))
        throw InputError(fmt::format("the boundary {}:{} does not fit the field {}, of type {}",
                                     kind, rule.value, field.name, type_name(field.stored_type())));
    if (field.is_complex && rule.value != 0)
        throw InputError(
            fmt::format("the boundary {}:{} would hold both parts of the complex field {} at that: "
                        "use a model's boundary",
                        kind, rule.value, field.name));
    if (const double offset = field.stagger[axis];
        rule.is_on_face() && offset != 0 && std::abs(offset) != 0.5)
        throw InputError(
            fmt::format("the boundary {} needs values at the centres or on the faces of cells, but "
                        "{} has an offset of {} along {}",
                        kind, field.name, offset, "xyz"[axis]));
}

}  // namespace

void check_boundaries(const ModelType& type, const Boundaries& boundaries) {
    const Schema& schema = type.schema;
    for (const BoundaryEntry& entry : boundaries.entries) check_entry(type, entry);
    for (int face = 0; face < 2 * schema.dims; ++face) {
        if (boundaries.has_model(face) && type.checked_ghost == nullptr)
            throw InputError(
                fmt::format("the boundary 'model' needs a function boundary(ghost), which {} lacks",
                            schema.model));
        for (const FieldInfo& field : std::span(schema.fields).first(type.cell_fields))
            for (int component = 0; component < field.components; ++component)
                check_rule(field, boundaries.of(field.name, component, face), face / 2);
    }
}

void check_geometry(const ModelType& type, const Geometry& geometry, const Boundaries& boundaries) {
    for (int axis = 0; axis < geometry.dims; ++axis) {
        if (geometry.is_stretched(axis) && !has_field(type.stretched, axis))
            throw InputError(fmt::format(
                "the cells along {0} differ in width, which {1} does not allow for: make its "
                "functions do so, and give it stretched = \"{0}\"",
                "xyz"[axis], type.schema.model));
        const bool is_plain = boundaries.is_plain(2 * axis) && boundaries.is_plain(2 * axis + 1);
        if (!is_plain && geometry.size[axis] <= type.stencil.radius)
            throw InputError(fmt::format(
                "{} needs more cells than the stencil's radius of {}, as its faces have the kind "
                "value or gradient, or rules for single fields",
                "xyz"[axis], type.stencil.radius));
    }
}

}  // namespace halogen::detail
