// Rounding explains a sum of f in two ways. It may be tiny beside f's own values. Or f may be a
// difference of much larger numbers, as is the divergence of a velocity that has next to none. Then
// f may be nothing but rounding noise, and its sum can only be judged by the fields that it came
// from.

#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/solvers/balance.hpp>

namespace halogen::detail {
namespace {

double epsilon_of(const FieldInfo& info) {
    return info.is_half ? 0x1p-10 : info.type == ScalarType::f32 ? 0x1p-23 : 0x1p-52;
}

/// The share of f's 1-norm that its sum may be, if computing f has cost a third of its digits.
double share_lost_in(const FieldInfo& info) {
    return info.is_half ? 0x1p-7 : info.type == ScalarType::f32 ? 0x1p-16 : 0x1p-35;
}

/// Collective. The most rounding error that a cell of f may have from the other fields: that of a
/// difference, which may have been divided by the spacing and by dt.
double noise_from_fields(RunView run, const PoissonTerms& terms, double conductance) {
    constexpr double roundings = 4;
    const Geometry& grid = run.record.geometry;
    double shortest = 1;
    for (int axis = 0; axis < grid.dims; ++axis)
        for (int i = 0; i < (grid.is_stretched(axis) ? grid.size[axis] : 1); ++i)
            shortest = std::min(shortest, grid.width(axis, i));
    const double gain = 1 / (shortest * std::min(run.record.clock.dt, 1.0));

    double noise = 0;
    const Schema& schema = run.fields.schema();
    const double epsilon_of_f = terms.f.field < 0 ? 0 : epsilon_of(schema.fields[terms.f.field]);
    for (const int field : schema.fields_with_any({FieldRole::cell, FieldRole::medium})) {
        if (!is_floating(schema.fields[field].type) || field == terms.f.field ||
            field == terms.a.field || std::ranges::count(terms.b, field, &Coefficient::field) > 0)
            continue;
        // A uniform part cancels exactly, and f is as precise as what it was computed from.
        const double range =
            run.fields.reduce(Reduction::max, field) - run.fields.reduce(Reduction::min, field);
        const double error = std::min(epsilon_of(schema.fields[field]), epsilon_of_f) * range *
                             (field == terms.u ? conductance : gain);
        if (std::isfinite(error)) noise = std::max(noise, roundings * error);
    }
    return noise;
}

/// Collective. How much of a cell of f may be noise. None, unless f looks the part, with values in
/// many cells and both signs: a weak source beside a large field is still a source.
double noise_in_source(RunView run, const PoissonTerms& terms, const SolverGrid& grid,
                       double conductance) {
    constexpr double deviations = 8;  // Errors are alike along an axis on which a flow is uniform.
    const double sum = grid.total(SolverGrid::residual, Reduction::sum),
                 norm1 = grid.total(SolverGrid::residual, Reduction::norm1),
                 norm2 = std::sqrt(grid.total(SolverGrid::residual, Reduction::norm2));
    const auto cells = static_cast<double>(run.fields.whole().count());
    if (terms.f.field < 0 || std::max(std::abs(sum), norm2) >= norm1 / 2 ||
        run.fields.reduce(Reduction::count, terms.f.field) < cells / 8)
        return 0;
    const double typical = norm2 / std::sqrt(cells);
    return std::min(deviations * typical, noise_from_fields(run, terms, conductance));
}

}  // namespace

void check_balance(RunView run, const PoissonTerms& terms, const SolverGrid& grid,
                   const ClosedRegions& closed, double conductance) {
    const Schema& schema = run.fields.schema();
    const double share =
        share_lost_in(terms.f.field < 0 ? FieldInfo{} : schema.fields[terms.f.field]);
    const std::vector<double> sums = closed.totals(SolverGrid::residual, Reduction::sum),
                              norms = closed.totals(SolverGrid::residual, Reduction::norm1);
    std::optional<double> noise;
    for (std::size_t i = 0; i < sums.size(); ++i) {
        // A NaN passes, to be named by its cell later.
        if (!(std::abs(sums[i]) > share * norms[i])) continue;
        if (!noise) noise = noise_in_source(run, terms, grid, conductance);
        const auto& [first, cells, volume] = closed.all()[i];
        if (std::abs(sums[i]) <= *noise * std::sqrt(static_cast<double>(cells))) continue;
        throw Error(fmt::format(
            "Poisson has no solution: f has a mean of {:.3g} in {}, which has no fixed face and "
            "where a is 0. Make f sum to zero there, or set the option remove_mean",
            sums[i] / volume,
            cells == run.fields.whole().count()
                ? "the grid"
                : fmt::format("the region of {} that walls cut off at {}", counted(cells, "cell"),
                              position_text(first, schema.dims))));
    }
}

}  // namespace halogen::detail
