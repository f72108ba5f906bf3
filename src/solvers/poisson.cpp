#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/solvers/balance.hpp>
#include <halogen/solvers/conjugate_gradients.hpp>
#include <halogen/solvers/member_solves.hpp>
#include <halogen/solvers/ops/transfer.hpp>
#include <halogen/solvers/terms.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen {
namespace detail {

/// Keeps a Multigrid for as long as it suits, and moves fields to and from it. It has its own
/// workspace, so it may outlive a simulator.
class PoissonSolver {
public:
    explicit PoissonSolver(PoissonOptions options) : options_(std::move(options)) {}

    PoissonResult solve(RunView run, const PoissonTerms& terms) {
        const NvtxRange range("halogen: solve");
        run.fields.domain().workspace.use_device();
        check_terms(run.fields, terms);
        if (run.record.members == 0) return solve_one(run, terms);
        return members_.for_each(run, terms,
                                 [&](RunView member) { return solve_one(member, terms); });
    }

private:
    using Kind = SolverGrid::Kind;

    PoissonResult solve_one(RunView run, const PoissonTerms& terms) {
        FieldSet& fields = run.fields;
        const Geometry& grid = run.record.geometry;
        const FieldInfo& u = fields.schema().fields[terms.u];
        const Boundaries faces = poisson_faces(run.record, options_.boundary, u.name);
        set_up(fields, grid, equation_for(run.record, faces, terms, u), terms);

        const SolverGrid& top = multigrid_->finest();
        take(fields, {terms.u}, SolverGrid::solution, {});
        bool is_checked = options_.remove_mean;
        const auto load_source = [&] {
            take(fields, terms.f, SolverGrid::residual,
                 terms.has_volumes ? GridShape{} : top.shape());
            add_inflows(grid, faces);
            if (!std::exchange(is_checked, true))
                check_balance(run, terms, top, *closed_, conductance_);
            // Twice, as a large mean leaves one of rounding errors.
            for (int time = 0; time < 2; ++time) closed_->remove_means(SolverGrid::residual);
        };
        const auto [result, has_converged] =
            conjugate_gradients({*multigrid_, *closed_, contrast_, load_source}, options_);
        if (!has_converged) fail(fields, result, terms.u, terms.f);

        fields.begin_write(terms.u);
        workspace_->stream().wait();
        for (const FieldSet::Target& target : fields.targets(terms.u))
            run_cells(Export{top.data<double>(SolverGrid::solution), target.view}, top.owned(),
                      top.layout(), fields.domain().workspace);
        fields.domain().workspace.stream().wait();
        return result;
    }

    void add_inflows(const Geometry& grid, const Boundaries& faces) {
        const SolverGrid& top = multigrid_->finest();
        const Equation& equation = multigrid_->equation();
        for (int face = 0; face < 2 * grid.dims; ++face) {
            const int axis = face / 2, side = face % 2;
            const auto [kind, gradient] = faces[axis][side];
            if (kind != BoundaryKind::gradient || gradient == 0) continue;
            const double width = grid.width(axis, side * (grid.size[axis] - 1));
            run_cells(
                AddInflow{equation, top.shape(), axis, gradient * width * equation.per_square[axis],
                          top.data<double>(SolverGrid::residual)},
                split_off(top.owned(), grid.size, axis, side, 1).first, top.layout(), *workspace_);
        }
    }

    /// All that the grids' memory depends on.
    struct Layout {
        Partition partition;
        std::vector<GridPlan> plans;
        Kind kind;
        Index fields;  ///< Their identity.

        friend bool operator==(const Layout&, const Layout&) = default;
    };

    static Kind kind_for(const Geometry& grid, const PoissonTerms& terms) {
        const auto is_plain = [](Coefficient b) { return b.field < 0 && b.number > 0; };
        if (terms.a.field < 0 && std::ranges::all_of(terms.b, is_plain))
            return grid.is_stretched() ? Kind::separable : Kind::uniform;
        return terms.b.size() > 1 || grid.is_stretched() ? Kind::directed : Kind::varying;
    }

    void lay_out(FieldSet& fields, const Geometry& grid, Partition partition,
                 const PoissonTerms& terms) {
        Point mean_b;
        for (int axis = 0; axis < grid.dims; ++axis) {
            const auto [field, number] = terms.b_along(axis);
            mean_b[axis] = terms.b.size() == 1 ? 1
                           : field < 0         ? number
                                               : fields.reduce(Reduction::sum, field) /
                                                     static_cast<double>(grid.box().count());
        }
        Layout wanted{std::move(partition), plan_grids(grid, mean_b), kind_for(grid, terms),
                      fields.identity()};
        if (layout_ == wanted) return;
        const Domain& domain = fields.domain();
        layout_.reset();
        closed_.reset();
        multigrid_.reset();
        workspace_.emplace(domain.workspace.space(), domain.workspace.threads());
        multigrid_.emplace(Domain{domain.ranks, wanted.partition, *workspace_}, fields.links(),
                           wanted.plans, wanted.kind);
        layout_ = std::move(wanted);
    }

    /// All that the matrices depend on.
    struct MatrixKey {
        Partition partition;
        Geometry grid;
        Index fields;
        std::vector<double> numbers{};

        friend bool operator==(const MatrixKey&, const MatrixKey&) = default;
    };

    static MatrixKey key_of(const FieldSet& fields, const Geometry& grid, const Equation& equation,
                            const PoissonTerms& terms) {
        MatrixKey key{fields.domain().partition, grid, fields.identity()};
        key.partition.reshape(
            std::max(grid.dims, 2),
            {equation.periodic.x != 0, equation.periodic.y != 0, equation.periodic.z != 0});
        std::vector<Coefficient> coefficients = terms.b;
        coefficients.push_back(terms.a);
        for (const auto [field, number] : coefficients)
            key.numbers.insert(
                key.numbers.end(),
                {1. * field, field < 0 ? number : static_cast<double>(fields.version(field))});
        for (int face = 0; face < 6; ++face)
            key.numbers.insert(key.numbers.end(), {1. * equation.is_fixed[face % 2][face / 2],
                                                   equation.held[face % 2][face / 2]});
        return key;
    }

    void set_up(FieldSet& fields, const Geometry& grid, const Equation& equation,
                const PoissonTerms& terms) {
        MatrixKey key = key_of(fields, grid, equation, terms);
        if (key == matrix_key_) return;

        matrix_key_.reset();
        const CoefficientRange as = range_of(fields, terms.a, "a");
        CoefficientRange bs;
        double least_b = HUGE_VAL;
        conductance_ = 0;
        for (int axis = 0; axis < grid.dims; ++axis) {
            if (axis < std::ssize(terms.b)) bs = range_of(fields, terms.b[axis], "b");
            least_b = std::min(least_b, bs.least);
            conductance_ += bs.most * equation.per_square[axis];
        }
        lay_out(fields, grid, key.partition, terms);
        SolverGrid& top = multigrid_->finest();
        const auto fill = [&](int array, Coefficient from, int axis) {
            if (top.has(array)) take(fields, from, array, top.shape(), axis);
        };
        fill(SolverGrid::a, terms.a, -1);
        fill(SolverGrid::volume, {.number = 1}, -1);
        for (int axis = 0; axis < grid.dims; ++axis)
            fill(SolverGrid::b_x + axis, terms.b_along(axis), axis);
        multigrid_->set_up(equation, as.most + conductance_);

        const bool has_arrays = top.has(SolverGrid::a);
        contrast_ = has_arrays ? conductance_ / classify_cells(as, least_b == 0) : 1;
        if (as.least == 0 && (least_b == 0 || (has_arrays && fields.whole().count() == 1)))
            closed_.emplace(top);
        else
            closed_.emplace(top,
                            as.most == 0 && equation.is_fixed[0] + equation.is_fixed[1] == Coord{});
        matrix_key_ = std::move(key);
    }

    /// Returns the weakest hold.
    double classify_cells(CoefficientRange as, bool has_walls) {
        SolverGrid& top = multigrid_->finest();
        const Coord size = multigrid_->equation().size;
        top.run(ClassifyCell{multigrid_->equation(), top.shape(),
                             top.data<double>(SolverGrid::sink),
                             has_walls ? std::max({size.x, size.y, size.z}) : 0.0, as.least == 0,
                             top.data(SolverGrid::right), top.data<double>(SolverGrid::residual)});
        const double weakest = top.least(SolverGrid::residual);
        if (weakest == ClassifyCell::channel)
            throw InputError(
                "Poisson's b is 0 along only some axes of a cell, which needs an a above 0 in all "
                "cells: a wall has a b of 0 along every axis");
        constexpr double range_of_floats = 1e35;  // The cycle would take weaker cells for walls.
        if (const double span = (as.most + conductance_) / weakest; span > range_of_floats)
            throw InputError(
                fmt::format("Poisson's a and b vary by a factor of {:.0e}, which is more than {}: "
                            "give walls a b of 0",
                            span, range_of_floats));
        return weakest;
    }

    // On the simulator's stream, for which alone an output's values are valid.
    void take(FieldSet& fields, Coefficient from, int to, const GridShape& shape, int axis = -1) {
        const SolverGrid& top = multigrid_->finest();
        const Workspace& theirs = fields.domain().workspace;
        const auto copy = [&](const FieldView& view, const Box& box) {
            run_cells(Import{view, from.number, shape, axis, top.data<double>(to)}, box,
                      top.layout(), theirs);
        };
        workspace_->stream().wait();
        if (from.field >= 0) {
            fields.begin_read(from.field);
            fields.visit(from.field, top.owned(), every_cell, copy);
        } else {
            copy({}, top.owned());
        }
        theirs.stream().wait();
    }

    [[noreturn]] void fail(FieldSet& fields, PoissonResult result, int u, Coefficient f) {
        refuse_non_finite(fields, f, "f");
        refuse_non_finite(fields, {u}, "u");
        std::string advice = result.iterations == options_.max_iterations
                                 ? "Raise max_iterations or the tolerance"
                                 : "The values are too large or too small for it";
        constexpr double high_contrast = 1e8;
        if (contrast_ > high_contrast)
            advice += fmt::format(
                "; the coefficients vary by a factor of {:.0e}, and walls are "
                "easier with a b of 0",
                contrast_);
        throw Error(fmt::format(
            "Poisson did not converge: after {}, the error is not known to be within the tolerance "
            "of {}, and the residual is {:.3g}. {}",
            counted(result.iterations, "iteration"), options_.tolerance, result.residual, advice));
    }

    PoissonOptions options_;
    MemberSolves members_;
    std::optional<Layout> layout_;
    std::optional<Workspace> workspace_;
    std::optional<Multigrid> multigrid_;
    std::optional<MatrixKey> matrix_key_;
    std::optional<ClosedRegions> closed_;
    double conductance_ = 0;  ///< The largest `b` over the spacing squared, summed over the axes.
    double contrast_ = 1;     ///< As LinearSystem's.
};

}  // namespace detail

Poisson::Poisson(PoissonOptions options) {
    if (!(options.tolerance > 0 && options.tolerance < 1))
        throw InputError(fmt::format("Poisson's tolerance is {}, but must lie between 0 and 1",
                                     options.tolerance));
    if (options.max_iterations < 1)
        throw InputError(
            fmt::format("Poisson cannot do with {} iterations", options.max_iterations));
    solver_ = std::make_shared<detail::PoissonSolver>(std::move(options));
}

PoissonResult Poisson::solve(detail::RunView run, const detail::PoissonTerms& terms) const {
    return solver_->solve(run, terms);
}

}  // namespace halogen
