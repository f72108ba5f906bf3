#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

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

/// What a solve was given.
struct PoissonTerms {
    int u;
    Coefficient f, a;
    std::vector<Coefficient> b;  ///< One for all axes, or one for each.
    /// Whether `f` has been multiplied by each cell's volume over the mean, as an adjoint's has.
    bool has_volumes = false;

    Coefficient b_along(int axis) const { return b[b.size() > 1 ? axis : 0]; }
    std::vector<Coefficient> given() const {
        std::vector<Coefficient> all = b;
        all.insert(all.begin(), {f, a});
        return all;
    }
};

/// The faces that a Poisson with that option `boundary` has for the field `u`. Throws InputError.
Boundaries poisson_faces(const RunRecord& run, const std::string& boundary, const std::string& u);

class PoissonSolver;

}  // namespace detail

/// Solves `a u - div(b grad u) = f` at the centres of a simulator's cells. It keeps its memory and
/// what it has derived from `a` and `b`, and copies share those.
class Poisson {
public:
    /// Throws InputError for bad options.
    explicit Poisson(PoissonOptions options = {});

    /// Collective. Starts from `u`, a float or double field, and replaces it. Each of the others is
    /// a field or a number, and `b` may be a std::tuple of one for each axis. Throws InputError for
    /// a bad one, and Error if there is no solution or it does not converge; `u` then stays as it
    /// was. Each member has a solve of its own, which another's failure does not stop. The result
    /// has the most iterations and the largest residual among those.
    template <class Sim, class U, class F, class A = double, class B = double>
    PoissonResult solve(Sim& sim, U u, F f, A a = 0, B b = 1) const {
        const auto term = [&](auto given) -> detail::Coefficient {
            if constexpr (std::is_arithmetic_v<decltype(given)>)
                return {-1, static_cast<double>(given)};
            else
                return {halogen_index_of(sim, given)};
        };
        detail::PoissonTerms terms{halogen_index_of(sim, u), term(f), term(a), {}};
        if constexpr (requires { std::tuple_size<B>::value; })
            std::apply([&](auto... each) { terms.b = {term(each)...}; }, b);
        else
            terms.b = {term(b)};
        return solve(sim, terms);
    }
    PoissonResult solve(detail::RunView run, const detail::PoissonTerms& terms) const;

private:
    std::shared_ptr<detail::PoissonSolver> solver_;
};

}  // namespace halogen
