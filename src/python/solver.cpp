#include <halogen/simulators/gradients/taping.hpp>
#include <halogen/solvers/poisson.hpp>

#include "session.hpp"

namespace halogen::python {

/// A simulation as Poisson takes it, with fields by their numbers.
struct Solvable {
    struct Field {
        int index;
    };

    Simulation& simulation;
    operator RunView() const { return simulation; }
    friend int halogen_index_of(const Solvable& /*run*/, Field field) { return field.index; }
};

namespace {

using Term = std::variant<Solvable::Field, double>;

/// Gives the iterations, the residual, and whether the solve is on the tape, if there is one.
std::tuple<int, double, bool> solve_for(const Poisson& poisson, Session& session,
                                        const HeldTape* tape, Solvable::Field u, Term f, Term a,
                                        Term b) {
    const auto result = std::make_shared<PoissonResult>();
    const auto solve = [=](Simulation& simulation) {
        Solvable run{simulation};
        *result =
            std::visit([&](auto... terms) { return poisson.solve(run, u, terms...); }, f, a, b);
    };
    const bool is_logged = tape != nullptr && tape->taping().make(u.index, solve);
    if (tape == nullptr) solve(session.simulation());
    return {result->iterations, result->residual, is_logged};
}

}  // namespace

void bind_solver(py::module_& module) {
    py::class_<Solvable::Field>(module, "Field").def(py::init<int>());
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
