#include <cmath>

#include <halogen/solvers/conjugate_gradients.hpp>
#include <halogen/solvers/gradient_jobs.hpp>

namespace halogen::detail {
namespace {

void remove_mean(const Level& level, Level::Array array) {
    auto* values = level.data<double>(array);
    const float* diagonals = level.data(Level::diagonal);
    const double cells = level.sum(Moment{values, diagonals, 0});
    if (cells > 0)
        level.run(Adjust{values, diagonals, -level.sum(Moment{values, diagonals, 1}) / cells});
}

/// A power of two that brings a residual of that norm within a float's range.
double scale_for(double norm) { return std::ldexp(1, -std::ilogb(norm)); }

template <class Matrix, class CycleMatrix>
PoissonResult iterate(Multigrid& multigrid, const Matrix& matrix, const CycleMatrix& cycle_matrix,
                      const PoissonOptions& options, double right_norm, bool is_singular) {
    Level& level = multigrid.finest();
    auto *solution = level.data<double>(Level::solution),
         *residual = level.data<double>(Level::residual);
    double norm = right_norm, scale = 1;
    const auto descend = [&]<class T>(const T* direction, double length) {
        scale = scale_for(norm);
        norm = std::sqrt(level.sum(
            Descend<Matrix, CycleMatrix, T>{matrix, cycle_matrix, direction, length, scale,
                                            solution, residual, level.data(Level::right)}));
    };
    level.exchange(Level::solution, level.star());
    descend(solution, 1);

    int iterations = 0;
    for (double last_product = 0; norm > options.tolerance * right_norm && std::isfinite(norm) &&
                                  iterations < options.max_iterations;
         ++iterations) {
        const double product = multigrid.cycle() / scale;
        const float* preconditioned = level.data(Level::value);
        const double curvature = level.sum(Turn<Matrix>{
            matrix, preconditioned, iterations == 0 ? preconditioned : level.data(Level::direction),
            iterations == 0 ? 0 : static_cast<float>(product / last_product),
            level.data(Level::direction, 1)});
        if (!(curvature > 0)) break;  // No solution lies that way.
        level.take_spare(Level::direction);
        level.exchange(Level::direction, level.star());
        descend(level.data(Level::direction), product / curvature);
        last_product = product;
    }
    if (is_singular) remove_mean(level, Level::solution);
    return {iterations, norm / right_norm};
}

}  // namespace

PoissonResult conjugate_gradients(Multigrid& multigrid, const PoissonOptions& options,
                                  bool is_singular) {
    const Level& level = multigrid.finest();
    const float* diagonals = level.data(Level::diagonal);
    // Twice, as a large mean leaves one of rounding errors, which no solution could match.
    for (int time = 0; time < 2 && is_singular; ++time) remove_mean(level, Level::residual);
    const double norm =
        std::sqrt(level.sum(Moment{level.data<double>(Level::residual), diagonals, 2}));
    if (norm == 0) level.run(Adjust{level.data<double>(Level::solution), diagonals, 0, true});
    if (norm == 0 || !std::isfinite(norm)) return {0, norm};
    return multigrid.with_matrices([&](const auto& matrix, const auto& cycle_matrix) {
        return iterate(multigrid, matrix, cycle_matrix, options, norm, is_singular);
    });
}

}  // namespace halogen::detail
