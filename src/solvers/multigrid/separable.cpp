#include <halogen/solvers/multigrid/separable.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {
namespace {

template <class Real>
std::vector<AxisTerms<Real>> table_along(int axis, const AxisPlan& plan, const Equation& equation,
                                         double scale) {
    const int size = plan.size;
    const bool wraps = equation.periodic[axis] != 0;
    const double full = scale * equation.b_number[axis] * equation.per_square[axis];
    const auto width = [&](int i) -> double {
        return plan.widths.empty() ? plan.shape().width(i) : plan.widths[wrap(i, size)];
    };
    const auto face_before = [&](int i) {
        const bool is_open = size > 1 && (wraps || (i > 0 && i < size));
        return is_open ? 2 * full / (width(i - 1) + width(i)) : 0;
    };
    std::vector<AxisTerms<Real>> table;
    for (int i = 0; i <= size; ++i) {
        const int fixed_faces = (i == 0 ? equation.is_fixed[0][axis] : 0) +
                                (i == size - 1 ? equation.is_fixed[1][axis] : 0);
        const double sink = 2 * full * fixed_faces / (width(i) * width(i)) +
                            (axis == 0 ? scale * equation.a_number : 0);
        table.push_back({static_cast<Real>(face_before(i) / width(i)),
                         static_cast<Real>(face_before(i + 1) / width(i)), static_cast<Real>(sink),
                         static_cast<Real>(width(i))});
    }
    return table;
}

}  // namespace

template <class Real>
void SeparableTables<Real>::fill(const SolverGrid& grid, const Equation& equation, double scale) {
    Workspace& workspace = grid.domain().workspace;
    a_number_ = static_cast<Real>(scale * equation.a_number);
    b_number_ = equation.b_number;
    for (int axis = 0; axis < 3; ++axis) {
        const auto table = table_along<Real>(axis, grid.plan()[axis], equation, scale);
        const std::size_t bytes = table.size() * sizeof(table[0]);
        if (tables_[axis].size() == 0) tables_[axis] = workspace.cells().acquire(bytes);
        copy_bytes(tables_[axis].data(), workspace.space(), table.data(), Space::host, bytes,
                   workspace.stream());
        workspace.stream().wait();
    }
}

template class SeparableTables<float>;
template class SeparableTables<double>;

}  // namespace halogen::detail
