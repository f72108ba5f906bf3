#include <halogen/simulators/gradients/taping.hpp>
#include <halogen/solvers/poisson.hpp>

#include "session.hpp"

namespace halogen::python {

namespace {

/// A field's number, or -1 and a plain number.
using Term = std::pair<int, double>;

/// Gives the iterations, the residual, and whether the solve is on the tape, if there is one.
std::tuple<int, double, bool> solve_for(const Poisson& poisson, Session& session,
                                        const HeldTape* tape, int u, Term f, Term a,
                                        const std::vector<Term>& b, bool has_volumes) {
    PoissonTerms terms{u, {f.first, f.second}, {a.first, a.second}, {}, has_volumes};
    for (const auto& [field, number] : b) terms.b.push_back({field, number});
    const auto result = std::make_shared<PoissonResult>();
    const auto solve = [=](Simulation& simulation) { *result = poisson.solve(simulation, terms); };
    const bool is_logged = tape != nullptr && tape->taping().make(u, solve);
    if (tape == nullptr) solve(session.simulation());
    return {result->iterations, result->residual, is_logged};
}

}  // namespace

void bind_solver(py::module_& module) {
    py::class_<Poisson>(module, "Poisson")
        .def(
            py::init([](const std::string& boundary, double tolerance, int most, bool remove_mean) {
                return Poisson({boundary, tolerance, most, remove_mean});
            }),
            py::arg("boundary"), py::arg("tolerance"), py::arg("max_iterations"),
            py::arg("remove_mean") = false)
        .def("solve", solve_for, Released());
}

}  // namespace halogen::python
