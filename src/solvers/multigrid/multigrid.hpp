#pragma once

#include <deque>

#include <halogen/solvers/multigrid/separable.hpp>
#include <halogen/storage/device/graph.hpp>

namespace halogen::detail {

/// A hierarchy of grids, and a symmetric V-cycle on it. They do not depend on the ranks. Each
/// is cut where the finest is, until it is so small that every rank takes all of it. Calls are
/// collective.
class Multigrid {
public:
    /// Throws InputError if it does not fit.
    Multigrid(const Domain& domain, const Links& links, const std::vector<GridPlan>& plans,
              SolverGrid::Kind kind);

    /// Makes the matrices. If the finest grid has arrays for `a` and `b`, they must hold those.
    /// None of its diagonal may be far above `largest`.
    void set_up(const Equation& equation, double largest);

    /// From the finest grid's `right` to its `value`. Returns the sum of that times the right-hand
    /// side.
    double cycle();

    // Not collective.
    SolverGrid& finest() { return grids_.front(); }
    const Equation& equation() const { return equation_; }
    double scale() const { return scale_; }
    /// Calls `visit` with the finest grid's matrix in double, and the cycle's multiple of it.
    template <class Visit>
    auto with_matrices(Visit visit) {
        return finest().domain().partition.dims() == 2 ? with_matrices<2>(visit)
                                                       : with_matrices<3>(visit);
    }

private:
    template <int Dims, class Visit>
    auto with_matrices(Visit visit) {
        if (kind_ == SolverGrid::Kind::uniform)
            return visit(uniform_fluxes<Dims>(), uniform<Dims>());
        if (kind_ == SolverGrid::Kind::separable)
            return visit(exact_tables_.matrix<Dims>(), tables_[0].matrix<Dims>());
        const auto array = [&](int which) { return finest().data<double>(which); };
        return visit(
            FluxMatrix<Dims>{array(SolverGrid::a),
                             {equation_.b[0], equation_.b[1], equation_.b[2]},
                             array(SolverGrid::sink),
                             {array(SolverGrid::long_face_x), array(SolverGrid::long_face_x + 1),
                              array(SolverGrid::long_face_x + 2)}},
            stored<Dims>(finest()));
    }

    template <int Dims>
    UniformFluxMatrix<Dims> uniform_fluxes() const;
    template <int Dims>
    UniformMatrix<Dims> uniform() const;
    template <int Dims>
    static StoredMatrix<Dims> stored(const SolverGrid& grid) {
        return {grid.data(SolverGrid::diagonal),
                {grid.data(SolverGrid::face_x), grid.data(SolverGrid::face_x + 1),
                 grid.data(SolverGrid::face_x + 2)}};
    }

    /// The matrix of the grid after that one.
    template <class Matrix>
    auto next_matrix(std::size_t index, const Matrix& /*fine*/) const {
        if constexpr (std::is_same_v<Matrix, SeparableMatrix<Matrix::dims, float>>)
            return tables_[index + 1].matrix<Matrix::dims>();
        else
            return stored<Matrix::dims>(grids_[index + 1]);
    }

    template <class Fine>
    void coarsen(std::size_t index, const Fine& terms, double scale);
    template <class Matrix>
    double cycle(std::size_t index, const Matrix& matrix);
    template <class Matrix>
    void coarse_cycle(std::size_t index, const Matrix& matrix);
    template <class Matrix>
    void restrict_residual(std::size_t index, const Matrix& matrix);
    /// The cells of the next grid whose first fine cell this rank owns.
    Box parents_of(std::size_t index) const;
    /// Gives every rank those arrays of the next grid, if that is the first that all have whole.
    void share_parents(std::size_t index, int array, int count = 1);

    std::deque<SolverGrid> grids_;
    SolverGrid::Kind kind_;
    SeparableTables<double> exact_tables_;
    std::vector<SeparableTables<float>> tables_;  ///< For each grid.
    /// On a GPU, the cycle from the first coarse grid that needs no messages.
    Graph coarse_work_{nullptr};
    bool is_capturing_ = false;
    Equation equation_{};
    double scale_ = 1;  ///< Of the cycle's matrices, to keep them within a float's range.
};

template <int Dims>
UniformFluxMatrix<Dims> Multigrid::uniform_fluxes() const {
    UniformFluxMatrix<Dims> matrix{equation_.a_number, equation_.b_number, {}, {}, {}, {}};
    for (int axis = 0; axis < Dims; ++axis) {
        const bool wraps = equation_.periodic[axis] != 0;
        if (!wraps || equation_.size[axis] > 1)
            matrix.conductance[axis] = equation_.b_number[axis] * equation_.per_square[axis];
        matrix.at_low_face[axis] = wraps ? 0 : 2 * equation_.is_fixed[0][axis] - 1;
        matrix.at_high_face[axis] = wraps ? 0 : 2 * equation_.is_fixed[1][axis] - 1;
        matrix.last[axis] = equation_.size[axis] - 1;
    }
    return matrix;
}

template <int Dims>
UniformMatrix<Dims> Multigrid::uniform() const {
    UniformMatrix<Dims> matrix{};
    double inner = scale_ * equation_.a_number;
    for (int axis = 0; axis < Dims; ++axis) {
        const double full = scale_ * equation_.b_number[axis] * equation_.per_square[axis];
        const double between = equation_.size[axis] > 1 ? full : 0;
        const auto at_face = [&](int side) {
            if (equation_.periodic[axis] != 0) return 0.F;
            return static_cast<float>(2 * full * equation_.is_fixed[side][axis] - between);
        };
        inner += 2 * between;
        matrix.conductance[axis] = static_cast<float>(between);
        matrix.at_low_face[axis] = at_face(0);
        matrix.at_high_face[axis] = at_face(1);
        matrix.last[axis] = equation_.size[axis] - 1;
    }
    matrix.inner_diagonal = static_cast<float>(inner);
    return matrix;
}

}  // namespace halogen::detail
