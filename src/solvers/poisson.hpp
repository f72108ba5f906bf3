#pragma once

#include <memory>
#include <string>

#include <halogen/fields/recorder.hpp>

namespace halogen {

struct PoissonOptions {
    std::string boundary{};  ///< As --boundary, for the faces that differ from the simulator's.
    /// Bounds the error of `u` relative to the change that a solve makes, and the residual too.
    double tolerance = 1e-8;
    int max_iterations = 1000;
    /// Whether a closed or periodic region loses the mean of its `f`, as periodic gravity needs.
    /// Otherwise a mean that rounding does not explain is refused.
    bool remove_mean = false;
};

struct PoissonResult {
    int iterations;
    double residual;  ///< Its 2-norm over that of the right-hand side, before `u` is rounded.
};

namespace detail {

/// A field of the schema, or else a number.
struct Coefficient {
    int field = -1;
    double number = 0;
};

class PoissonSolver;

}  // namespace detail

/// Solves `a u - div(b grad u) = f` at the centres of a simulator's cells. It keeps its memory and
/// what it has derived from `a` and `b`, and copies share those.
class Poisson {
public:
    /// Throws InputError for bad options.
    explicit Poisson(PoissonOptions options = {});

    /// Collective. Starts from `u`, a float or double field, and replaces it. Each of the others is
    /// a field or a number. Throws InputError for a bad one, and Error if there is no solution or
    /// it does not converge; `u` then stays as it was. Each member has a solve of its own,
    /// which another's failure does not stop. The result has the most iterations and the largest
    /// residual among those.
    template <class Sim, class U, class F, class A = double, class B = double>
    PoissonResult solve(Sim& sim, U u, F f, A a = 0, B b = 1) const {
        const auto term = [&](auto given) -> detail::Coefficient {
            if constexpr (std::is_arithmetic_v<decltype(given)>)
                return {-1, static_cast<double>(given)};
            else
                return {halogen_index_of(sim, given)};
        };
        return solve_fields(sim, halogen_index_of(sim, u), term(f), term(a), term(b));
    }

private:
    PoissonResult solve_fields(detail::RunView run, int u, detail::Coefficient f,
                               detail::Coefficient a, detail::Coefficient b) const;

    std::shared_ptr<detail::PoissonSolver> solver_;
};

}  // namespace halogen
