// Conjugate gradients that stop on the error, of which a small residual says little.
//
// The error is at most the cycle's answer to the residual, over the least eigenvalue of the cycle
// times the matrix. The last step stands for that answer, and the least Ritz value for that
// eigenvalue. The largest step stands for the change that the solve has made.
//
// The residual is computed once and then updated, so it keeps falling where the solution's own
// rounding would hold a fresh one up. But it drifts from the true one by the rounding of the
// largest step. So a *round* of iterations ends before that matters, and the next starts from the
// true one.

#include <cmath>
#include <limits>

#include <halogen/solvers/conjugate_gradients.hpp>
#include <halogen/solvers/ops/gradient.hpp>

namespace halogen::detail {
namespace {

constexpr double unit_roundoff = std::numeric_limits<double>::epsilon() / 2;
/// What a few roundings add up to.
constexpr double few_roundoffs = 16 * unit_roundoff;
/// A round ends when its steps have shrunk so far. The margin to rounding is for closed regions,
/// where the cycle magnifies a drift of the mean.
constexpr double reach_of_a_round = 1e-11;

/// The least eigenvalue of the preconditioned matrix that the iterations have met, from below to
/// within a fifth. Their coefficients are the factors of Lanczos's tridiagonal matrix.
class LeastRitzValue {
public:
    double value() const { return value_; }

    /// `alpha` must be positive. `beta` is the one that made this direction, and 0 starts a round.
    void add(double alpha, double beta) {
        if (beta == 0) coefficients_.clear();
        coefficients_.emplace_back(alpha, beta);
        while (value_ > 0 && !is_below_all()) value_ *= 0.8;
    }

private:
    // The pivots of the shifted matrix, by the stationary qd transform, which keeps small ones
    // exact.
    bool is_below_all() const {
        double carried = 0;
        for (const auto& [alpha, beta] : coefficients_) {
            const double shift = beta * carried - value_, pivot = 1 / alpha + shift;
            if (!(pivot > 0)) return false;
            carried = shift / (alpha * pivot);
        }
        return true;
    }

    std::vector<std::pair<double, double>> coefficients_;
    double value_ = 1;
};

template <class Matrix, class CycleMatrix>
class GradientIteration {
public:
    GradientIteration(const LinearSystem& system, const PoissonOptions& options,
                      const Matrix& matrix, const CycleMatrix& cycle_matrix)
        : system_(system),
          options_(options),
          matrix_(matrix),
          cycle_matrix_(cycle_matrix),
          grid_(system.multigrid.finest()),
          solution_(grid_.data<double>(SolverGrid::solution)),
          residual_(grid_.data<double>(SolverGrid::residual)) {}

    SolveOutcome run() {
        End end = End::drifted;
        while (end == End::drifted || end == End::restart) {
            if (end == End::drifted) compute_residual();
            if (right_norm_ == 0) {
                grid_.run(Adjust{solution_, grid_.data(SolverGrid::diagonal), 0, true});
                residual_norm_ = 0;
                end = End::converged;
            } else {
                end = round();
            }
        }
        if (end == End::failed) measure_residual();
        system_.closed.remove_means(SolverGrid::solution);
        return {{iterations_, right_norm_ == 0 ? 0 : residual_norm_ / right_norm_},
                end == End::converged};
    }

private:
    /// After `restart` the residual is still good, as the round has only moved the last bits.
    enum class End { converged, failed, drifted, restart };

    void compute_residual() {
        system_.load_source();
        grid_.exchange(SolverGrid::solution, grid_.star());
        right_norm_ = std::sqrt(grid_.sum(StartResidual<Matrix, CycleMatrix>{
            matrix_, cycle_matrix_, system_.multigrid.equation(), solution_, residual_}));
    }

    void measure_residual() {
        residual_norm_ = std::sqrt(grid_.total(SolverGrid::residual, Reduction::norm2));
    }

    End round() {
        system_.closed.remove_means(SolverGrid::residual);
        measure_residual();
        if (!std::isfinite(residual_norm_ + right_norm_)) return End::failed;
        if (residual_norm_ == 0) return End::converged;

        // The cycle gets the residual times a power of two that keeps it within a float's range.
        double scale = std::ldexp(1, -std::ilogb(residual_norm_));
        size_ = std::sqrt(grid_.sum(FeedCycle<CycleMatrix>{
            cycle_matrix_, scale, solution_, residual_, grid_.data(SolverGrid::right)}));
        double largest_step = 0, last_product = 0, last_scale = 1;
        while (true) {
            if (iterations_ == options_.max_iterations) return End::failed;
            const double scaled_product = system_.multigrid.cycle();
            const double product = scaled_product / scale;
            const double share = last_product > 0 ? product / last_product : 0;
            const double length = product / turn(share);
            if (!(product > 0 && length > 0 && std::isfinite(length))) {
                if (last_product == 0) return End::failed;
                break;  // Nothing but rounding is left of the residual.
            }
            ++iterations_;
            ritz_.add(length * scale / system_.multigrid.scale(), share * last_scale / scale);
            last_product = product;
            last_scale = std::exchange(scale, std::ldexp(scale, -std::ilogb(scaled_product) / 2));

            const double step = descend(length, scale);
            largest_step = std::max(largest_step, step);
            change_ = std::max(change_, step);
            if (is_accurate(std::max(step, few_roundoffs * largest_step))) return End::converged;
            if (!(step > reach_of_a_round * largest_step)) break;
        }
        return largest_step > few_roundoffs * size_ ? End::drifted : End::restart;
    }

    /// Makes the next direction, and returns the curvature along it.
    double turn(double share_of_last) {
        const float* preconditioned = grid_.data(SolverGrid::value);
        const double curvature = grid_.sum(
            Turn<Matrix>{matrix_, preconditioned,
                         share_of_last == 0 ? preconditioned : grid_.data(SolverGrid::direction),
                         static_cast<float>(share_of_last), grid_.data(SolverGrid::direction, 1)});
        grid_.take_spare(SolverGrid::direction);
        grid_.exchange(SolverGrid::direction, grid_.star());
        return curvature;
    }

    /// Returns the norm of the step.
    double descend(double length, double scale) {
        return length * std::sqrt(grid_.sum(Descend<Matrix, CycleMatrix>{
                            matrix_, cycle_matrix_, grid_.data(SolverGrid::direction), length,
                            scale, solution_, residual_, grid_.data(SolverGrid::right)}));
    }

    // The level of an island between thin walls has an eigenvalue as small as 1 / contrast, and no
    // Ritz value shows it until the steps have become that small. So they must go on until any such
    // error above the root of the tolerance would have shown.
    bool is_accurate(double step) {
        const double tolerance = options_.tolerance;
        const double error =
            step * std::max(1 / ritz_.value(), system_.contrast * std::sqrt(tolerance));
        const auto is_within = [&](double allowed) {
            return error <= std::max(allowed, unit_roundoff * size_);
        };
        if (!is_within(tolerance * change_)) return false;
        // After a bad start the answer may be far smaller than the change, and then it is the
        // measure.
        if (size_ > 0 && change_ > size_ / 4) {
            system_.closed.remove_means(SolverGrid::solution);
            size_ = std::sqrt(grid_.total(SolverGrid::solution, Reduction::norm2));
            if (!is_within(tolerance * size_)) return false;
        }
        measure_residual();
        return residual_norm_ <= tolerance * right_norm_ || is_within(0);
    }

    const LinearSystem& system_;
    const PoissonOptions& options_;
    Matrix matrix_;
    CycleMatrix cycle_matrix_;
    SolverGrid& grid_;
    double *solution_, *residual_;

    int iterations_ = 0;
    LeastRitzValue ritz_;
    /// 2-norms: of the right-hand side, the residual, the solution and the largest step of all.
    double right_norm_ = 0, residual_norm_ = 0, size_ = 0, change_ = 0;
};

}  // namespace

SolveOutcome conjugate_gradients(const LinearSystem& system, const PoissonOptions& options) {
    return system.multigrid.with_matrices([&](const auto& matrix, const auto& cycle_matrix) {
        return GradientIteration(system, options, matrix, cycle_matrix).run();
    });
}

}  // namespace halogen::detail
