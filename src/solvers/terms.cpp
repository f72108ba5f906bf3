#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/solvers/terms.hpp>

namespace halogen::detail {
namespace {

void check_shape(const FieldSet& fields, int field, const char* letter) {
    if (field < 0) return;
    const FieldInfo& info = fields.schema().fields[field];
    if (info.components != 1 || !fields.covers(field, fields.whole()))
        throw InputError(fmt::format(
            "Poisson's {} needs one number in every cell, which the field {} does not have", letter,
            info.name));
}

/// Without entries.
Boundaries faces_of(const Boundaries& all, const std::string& field) {
    Boundaries own;
    for (int face = 0; face < 6; ++face) own[face / 2][face % 2] = all.of(field, 0, face);
    return own;
}

}  // namespace

Boundaries poisson_faces(const RunRecord& run, const std::string& boundary, const std::string& u) {
    const Boundaries all =
        parse_boundaries(boundary, run.geometry.dims, faces_of(run.boundaries, u));
    for (const BoundaryEntry& entry : all.entries)
        if (entry.field != u)
            throw InputError(
                fmt::format("Poisson's boundary names {}, but it solves for {}", entry.field, u));
    return faces_of(all, u);
}

void check_terms(const FieldSet& fields, const PoissonTerms& terms) {
    const int dims = fields.schema().dims;
    if (terms.b.size() != 1 && std::ssize(terms.b) != dims)
        throw InputError(fmt::format("Poisson has been given {} values of b for a {}-D grid",
                                     terms.b.size(), dims));
    for (const auto& [field, letter] :
         {std::pair{terms.u, "u"}, {terms.f.field, "f"}, {terms.a.field, "a"}})
        check_shape(fields, field, letter);
    for (const Coefficient b : terms.b) check_shape(fields, b.field, "b");
    const FieldInfo& info = fields.schema().fields[terms.u];
    if (!is_floating(info.type) || info.is_half || info.role == FieldRole::output)
        throw InputError(fmt::format(
            "Poisson's u must be a stored field of float or double, unlike {}", info.name));
}

Equation equation_for(const RunRecord& run, const Boundaries& faces, const PoissonTerms& terms,
                      const FieldInfo& u) {
    const Geometry& grid = run.geometry;
    Equation equation{};
    equation.size = grid.size;
    equation.a_number = terms.a.number;
    for (int face = 0; face < 2 * grid.dims; ++face) {
        const int axis = face / 2, side = face % 2;
        const auto [kind, value] = faces[axis][side];
        if (kind == BoundaryKind::model)
            throw InputError(
                "Poisson cannot take the boundary 'model': give it a boundary of its own");
        if (u.stagger[axis] != 0 && (grid.is_stretched(axis) || faces[axis][side].is_on_face()))
            throw InputError(fmt::format(
                "Poisson solves at the centres of cells, but {} has an offset along {}, where the "
                "grid is stretched or has a face of the kind value or gradient",
                u.name, "xyz"[axis]));
        const bool is_fixed = kind == BoundaryKind::fixed || kind == BoundaryKind::value ||
                              kind == BoundaryKind::antimirror;
        equation.per_square[axis] = 1 / (grid.spacing[axis] * grid.spacing[axis]);
        equation.periodic[axis] = kind == BoundaryKind::periodic ? 1 : 0;
        equation.is_fixed[side][axis] = is_fixed ? 1 : 0;
        equation.held[side][axis] = is_fixed ? value : 0;
        equation.b_number[axis] = terms.b_along(axis).number;
    }
    return equation;
}

void refuse_non_finite(FieldSet& fields, Coefficient term, const char* letter) {
    if (term.field < 0 && !std::isfinite(term.number))
        throw InputError(fmt::format("Poisson's {} is {}", letter, term.number));
    if (term.field < 0) return;
    if (const auto cell = fields.first_non_finite(term.field))
        throw Error(fmt::format("Poisson's {}, the field {}, is NaN or infinite in cell {}", letter,
                                fields.schema().fields[term.field].name,
                                position_text(*cell, fields.schema().dims)));
}

CoefficientRange range_of(FieldSet& fields, Coefficient term, const char* letter) {
    refuse_non_finite(fields, term, letter);
    if (term.field < 0 && term.number < 0)
        throw InputError(
            fmt::format("Poisson's {} is {}, but must not be negative", letter, term.number));
    if (term.field < 0) return {term.number, term.number};
    const double least = fields.reduce(Reduction::min, term.field);
    if (least < 0)
        throw InputError(
            fmt::format("Poisson's {}, the field {}, goes down to {}, but must not be negative",
                        letter, fields.schema().fields[term.field].name, least));
    return {least, fields.reduce(Reduction::max, term.field)};
}

}  // namespace halogen::detail
