#include <cmath>

#include <halogen/core/numerics/math.hpp>
#include <halogen/solvers/multigrid/multigrid.hpp>
#include <halogen/solvers/ops/cycle.hpp>

namespace halogen::detail {
namespace {

/// A coarse cell is with the first of its fine cells.
Partition coarse_partition(Partition partition, const GridPlan& fine) {
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<int> cuts = partition.cuts(axis);
        for (int& cut : cuts) cut = fine[axis].parents_before(cut);
        partition.set_cuts(axis, std::move(cuts));
    }
    return partition;
}

bool is_worth_cutting(const Partition& partition) {
    constexpr Index few_cells = 1 << 12;
    return partition.whole().count() > few_cells &&
           std::min({partition.thinnest(0), partition.thinnest(1), partition.thinnest(2)}) > 0;
}

bool cuts_coarse_cells(const Partition& partition, const GridPlan& fine) {
    for (int axis = 0; axis < 3; ++axis)
        for (const int cut : partition.cuts(axis))
            if (fine[axis].shape().child(fine[axis].parents_before(cut)) != cut) return true;
    return false;
}

/// Of the Jacobi steps that make a Chebyshev smoother, for errors that the next grid cannot hold.
/// Coarse grids are cheap, and a third step there keeps the iterations from growing with the size.
std::vector<float> smoothing_weights(std::size_t index, const GridShape& shape) {
    const int steps = index == 0 ? 2 : 3;
    const double lowest =
        std::array{0.7, 0.7, 0.5, 0.36}[shape.x.halved + shape.y.halved + shape.z.halved] * 2 /
        steps;
    std::vector<float> weights(steps);
    for (int i = 0; i < steps; ++i)
        weights[i] = static_cast<float>(
            2 / (2 + lowest + (2 - lowest) * math::cos(math::pi * (i + 0.5) / steps)));
    return weights;
}

StoredTerms terms_of(const SolverGrid& grid) {
    StoredTerms terms{grid.data(SolverGrid::absorption), {}, {}};
    for (int axis = 0; axis < 3; ++axis) {
        terms.faces[axis] = grid.data(SolverGrid::face_x + axis);
        terms.edges[axis] = grid.data(SolverGrid::edge_x + axis);
    }
    return terms;
}

template <class Own>
void sum_diagonal(const SolverGrid& grid, const Own& terms, double scale) {
    const StoredTerms arrays = terms_of(grid);
    const auto& [x, y, z] = arrays.faces;
    grid.run(SumDiagonal<Own>{terms, scale, {x, y, z}, grid.data(SolverGrid::diagonal)});
}

/// With the halo, in a pass of its own, so that the smoother's looks up no coarse cells.
template <int Dims>
void correct(const SolverGrid& fine, const SolverGrid& coarse) {
    if (fine.owned().empty()) return;
    const Corrected corrected{fine.data(SolverGrid::value), coarse.data(SolverGrid::value),
                              coarse.layout(), fine.shape()};
    run_cells(Evaluate<Corrected, Dims>{corrected, fine.data(SolverGrid::value)},
              grow(fine.owned(), fine.box()), fine.layout(), fine.domain().workspace);
}

}  // namespace

Multigrid::Multigrid(const Domain& domain, const Links& links, const std::vector<GridPlan>& plans,
                     SolverGrid::Kind kind)
    : kind_(kind), tables_(plans.size()) {
    grids_.emplace_back(plans[0], kind, true, domain, links);
    for (const GridPlan& plan : std::span(plans).subspan(1)) {
        Domain coarse = grids_.back().domain();
        coarse.partition = coarse_partition(coarse.partition, grids_.back().plan());
        if (coarse.ranks.all.size() > 1 && !is_worth_cutting(coarse.partition)) {
            coarse.ranks = RankGroup(MPI_COMM_SELF);
            coarse.partition = {{coarse.partition.dims(), coarse.partition.whole().size()},
                                coarse.partition.periodic(),
                                {1, 1, 1}};
        }
        grids_.emplace_back(plan, kind, false, coarse, links);
    }
}

Box Multigrid::parents_of(std::size_t index) const {
    Box box = grids_[index].owned();
    for (int axis = 0; axis < 3; ++axis) {
        const AxisPlan& fine = grids_[index].plan()[axis];
        box = with_range(box, axis, fine.parents_before(box.low[axis]),
                         fine.parents_before(box.high[axis]));
    }
    return box;
}

void Multigrid::share_parents(std::size_t index, int array, int count) {
    const Communicator& ranks = grids_[index].domain().ranks.all;
    if (grids_[index + 1].domain().ranks.all.size() != ranks.size())
        grids_[index + 1].merge(array, parents_of(index), ranks, count);
}

template <class Fine>
void Multigrid::coarsen(std::size_t index, const Fine& terms, double scale) {
    const SolverGrid& fine = grids_[index];
    SolverGrid& coarse = grids_[index + 1];
    run_cells(
        Coarsen<Fine>{terms, scale, fine.layout(), fine.shape(), coarse.shape(), terms_of(coarse)},
        parents_of(index), coarse.layout(), coarse.domain().workspace);
    constexpr int arrays = SolverGrid::direction - SolverGrid::face_x;
    share_parents(index, SolverGrid::face_x, arrays);
    coarse.exchange(SolverGrid::face_x, coarse.box(), arrays);
    sum_diagonal(coarse, terms_of(coarse), 1);
}

void Multigrid::set_up(const Equation& equation, double largest) {
    SolverGrid& top = finest();
    equation_ = equation;
    equation_.a = top.data<double>(SolverGrid::a);
    for (int axis = 0; axis < 3; ++axis)
        equation_.b[axis] =
            top.data<double>(SolverGrid::b_x + (top.has(SolverGrid::b_x + axis) ? axis : 0));
    scale_ = largest > 0 ? std::ldexp(1, -std::ilogb(largest)) : 1;
    if (kind_ == SolverGrid::Kind::separable) {
        exact_tables_.fill(top, equation_, 1);
        for (std::size_t index = 0; index < grids_.size(); ++index)
            tables_[index].fill(grids_[index], equation_, scale_);
        return;
    }
    if (kind_ != SolverGrid::Kind::uniform) {
        top.exchange(SolverGrid::a, top.box(), 4);
        Discretise op{equation_, scale_, top.data<double>(SolverGrid::sink), {}, {}};
        for (int axis = 0; axis < 3; ++axis) {
            op.faces[axis] = top.data<double>(SolverGrid::long_face_x + axis);
            op.short_faces[axis] = top.data(SolverGrid::face_x + axis);
        }
        top.run(op);
        top.exchange(SolverGrid::long_face_x, top.star(), 3);
        top.exchange(SolverGrid::face_x, top.star(), 3);
        sum_diagonal(top, equation_, scale_);
    }
    if (grids_.size() > 1) coarsen(0, equation_, scale_);
    for (std::size_t index = 1; index + 1 < grids_.size(); ++index)
        coarsen(index, terms_of(grids_[index]), 1);
}

// A device does it in one pass, unless a coarse cell has fine ones on several ranks, or so few that
// the pass would compute each several times. A CPU would not vectorise that pass.
template <class Matrix>
void Multigrid::restrict_residual(std::size_t index, const Matrix& matrix) {
    SolverGrid &fine = grids_[index], &coarse = grids_[index + 1];
    const Workspace& workspace = fine.domain().workspace;
    const auto restrict_to_coarse = [&]<class Values>(const Values& values) {
        run_cells(
            Restrict<Values, decltype(next_matrix(index, matrix))>{
                values, fine.layout(), fine.shape(), next_matrix(index, matrix),
                coarse.data(SolverGrid::right)},
            parents_of(index), coarse.layout(), workspace);
    };
    const Residuals<Matrix> residuals{matrix, fine.data(SolverGrid::right),
                                      fine.data(SolverGrid::value)};
    const bool straddles = cuts_coarse_cells(fine.domain().partition, fine.plan());
    constexpr Index launch_bound = 1 << 16;
    const bool repeats = fine.owned().count() > launch_bound &&
                         (parents_of(index).count() << Matrix::dims) > fine.owned().count() * 3 / 2;
    if (workspace.space() == Space::device && !straddles && !repeats) {
        restrict_to_coarse(residuals);
    } else {
        fine.run(
            Evaluate<Residuals<Matrix>, Matrix::dims>{residuals, fine.data(SolverGrid::value, 1)});
        if (straddles) fine.exchange(SolverGrid::value, fine.box(), 1, 1);
        restrict_to_coarse(Plain<float>{fine.data(SolverGrid::value, 1)});
    }
    share_parents(index, SolverGrid::right);
}

template <class Matrix>
double Multigrid::cycle(std::size_t index, const Matrix& matrix) {
    SolverGrid& fine = grids_[index];
    const float* right = fine.data(SolverGrid::right);
    double product = 0;
    const auto relax = [&](Plain<float> values, Vec<float> shares, bool is_last = false) {
        const Relax<Matrix> op{
            matrix, values, right, shares.x, shares.y, shares.z, fine.data(SolverGrid::value, 1)};
        if (is_last && index == 0) product = fine.sum(op);
        if (!is_last || index > 0) fine.run(op);
        fine.take_spare(SolverGrid::value);
        fine.exchange(SolverGrid::value, is_last && index > 0 ? fine.box() : fine.star());
    };
    const auto present = [&] { return Plain<float>{fine.data(SolverGrid::value)}; };
    const auto step = [](float weight) { return Vec<float>{1 - weight, weight, weight}; };
    if (index + 1 == grids_.size()) {  // It has one cell.
        relax(Plain<float>{right}, {0, 1, 0}, true);
        return product;
    }

    // The first step, from zero, gives a multiple of the right-hand side.
    const std::vector<float> weights = smoothing_weights(index, fine.shape());
    fine.exchange(SolverGrid::right, fine.star());
    relax(Plain<float>{right},
          {weights[0] * (1 - weights[1]), weights[1], weights[0] * weights[1]});
    for (const float weight : std::span(weights).subspan(2)) relax(present(), step(weight));

    restrict_residual(index, matrix);
    coarse_cycle(index + 1, next_matrix(index, matrix));
    correct<Matrix::dims>(fine, grids_[index + 1]);
    for (std::size_t i = weights.size(); i-- > 0;) relax(present(), step(weights[i]), i == 0);
    return product;
}

// Its many small kernels take less time than launching them one by one. The graph stays right, as
// the matrices are in arrays that never move, and each cycle overwrites all of `value`.
template <class Matrix>
void Multigrid::coarse_cycle(std::size_t index, const Matrix& matrix) {
    const Domain& domain = grids_[index].domain();
    if (domain.workspace.space() == Space::host || domain.ranks.all.size() > 1 || is_capturing_) {
        cycle(index, matrix);
        return;
    }
    if (coarse_work_.empty())
        coarse_work_ = Graph::capture(domain.workspace.stream(), [&] {
            struct Capturing {
                bool& flag;
                ~Capturing() { flag = false; }
            } const capturing{is_capturing_ = true};
            cycle(index, matrix);
        });
    coarse_work_.launch(domain.workspace.stream());
}

double Multigrid::cycle() {
    return with_matrices(
        [&](const auto& /*exact*/, const auto& matrix) { return cycle(0, matrix); });
}

}  // namespace halogen::detail
