#pragma once

#include <halogen/solvers/multigrid/solver_grid.hpp>
#include <halogen/solvers/ops/setup.hpp>

namespace halogen::detail {

/// Owns the tables of one grid's SeparableMatrix, beside the cells. They never move.
template <class Real>
class SeparableTables {
public:
    /// The matrix is that of the equation on this grid, times `scale`.
    void fill(const SolverGrid& grid, const Equation& equation, double scale);

    template <int Dims>
    SeparableMatrix<Dims, Real> matrix() const {
        SeparableMatrix<Dims, Real> made{a_number_, b_number_, {}};
        for (int axis = 0; axis < Dims; ++axis)
            made.tables[axis] = data_of<AxisTerms<Real>>(tables_[axis]);
        return made;
    }

private:
    Real a_number_ = 0;
    Point b_number_;
    std::array<Pool::Block, 3> tables_;
};

}  // namespace halogen::detail
