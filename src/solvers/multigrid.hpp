#pragma once

#include <deque>

#include <halogen/solvers/level.hpp>
#include <halogen/solvers/setup_jobs.hpp>

namespace halogen::detail {

/// A hierarchy of levels, and a symmetric V-cycle on it. The levels depend on the grid alone. Each
/// is cut where the finest is, until it is so small that every rank takes all of it. Calls are
/// collective.
class Multigrid {
public:
    /// Throws InputError if it does not fit.
    Multigrid(const Domain& domain, const Links& links, Point spacing, bool is_uniform);

    /// Makes the matrices. Unless it is uniform, the finest level's `a` and `b` must hold those.
    /// None of its diagonal may be far above `largest`.
    void set_up(const Equation& equation, double largest);

    /// From the finest level's `right` to its `value`. Returns the sum of that times the right-hand
    /// side.
    double cycle();

    // Not collective.
    Level& finest() { return levels_.front(); }
    const Equation& equation() const { return equation_; }
    /// Calls `visit` with the finest level's matrix in double, and the cycle's multiple of it.
    template <class Visit>
    auto with_matrices(Visit visit) {
        return finest().domain().partition.dims() == 2 ? with_matrices<2>(visit)
                                                       : with_matrices<3>(visit);
    }

private:
    template <int Dims, class Visit>
    auto with_matrices(Visit visit) {
        if (is_uniform_) return visit(uniform<double, Dims>(1), uniform<float, Dims>(scale_));
        const auto array = [&](int which) { return finest().data<double>(which); };
        return visit(FluxMatrix<Dims>{array(Level::sink),
                                      {array(Level::long_face_x), array(Level::long_face_x + 1),
                                       array(Level::long_face_x + 2)}},
                     stored<Dims>(finest()));
    }

    template <class T, int Dims>
    UniformMatrix<T, Dims> uniform(double scale) const;
    template <int Dims>
    static StoredMatrix<Dims> stored(const Level& level) {
        return {level.data(Level::diagonal),
                {level.data(Level::face_x), level.data(Level::face_x + 1),
                 level.data(Level::face_x + 2)}};
    }

    template <class Fine>
    void coarsen(std::size_t level, const Fine& terms, double scale);
    template <class Matrix>
    double cycle(std::size_t level, const Matrix& matrix);
    template <class Matrix>
    void restrict_residual(std::size_t level, const Matrix& matrix);
    /// The cells of the next level whose first fine cell this rank owns.
    Box parents_of(std::size_t level) const;
    /// Gives every rank those arrays of the next level, if that is the first that all have whole.
    void share_parents(std::size_t level, int array, int count = 1);

    std::deque<Level> levels_;
    bool is_uniform_;
    Equation equation_{};
    double scale_ = 1;  ///< Of the cycle's matrices, to keep them within a float's range.
};

template <class T, int Dims>
UniformMatrix<T, Dims> Multigrid::uniform(double scale) const {
    UniformMatrix<T, Dims> matrix{};
    double inner = scale * equation_.a_number;
    for (int axis = 0; axis < Dims; ++axis) {
        const double full = scale * equation_.b_number * equation_.per_square[axis];
        const double between = equation_.size[axis] > 1 ? full : 0;
        const auto at_face = [&](int side) {
            if (equation_.periodic[axis] != 0) return T{0};
            return static_cast<T>(2 * full * equation_.is_fixed[side][axis] - between);
        };
        inner += 2 * between;
        matrix.conductance[axis] = static_cast<T>(between);
        matrix.at_low_face[axis] = at_face(0);
        matrix.at_high_face[axis] = at_face(1);
        matrix.last[axis] = equation_.size[axis] - 1;
    }
    matrix.inner_diagonal = static_cast<T>(inner);
    return matrix;
}

}  // namespace halogen::detail
