#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/solvers/balance.hpp>
#include <halogen/solvers/conjugate_gradients.hpp>
#include <halogen/solvers/member_solves.hpp>
#include <halogen/solvers/ops/gradient.hpp>
#include <halogen/solvers/poisson.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen {
namespace detail {
namespace {

/// Without its coefficients.
Equation equation_for(const RunRecord& run, const std::string& boundary) {
    const Geometry& grid = run.geometry;
    const Boundaries faces =
        boundary.empty() ? run.boundaries : parse_boundaries(boundary, grid.dims, run.boundaries);
    Equation equation{};
    equation.size = grid.size;
    for (int face = 0; face < 2 * grid.dims; ++face) {
        const int axis = face / 2, side = face % 2;
        const auto [kind, value] = faces[axis][side];
        if (kind == BoundaryKind::model)
            throw InputError(
                "Poisson cannot take the boundary 'model': give it a boundary of its own");
        equation.per_square[axis] = 1 / (grid.spacing[axis] * grid.spacing[axis]);
        equation.periodic[axis] = kind == BoundaryKind::periodic ? 1 : 0;
        equation.is_fixed[side][axis] =
            kind == BoundaryKind::fixed || kind == BoundaryKind::antimirror ? 1 : 0;
        equation.held[side][axis] = kind == BoundaryKind::fixed ? value : 0;
    }
    return equation;
}

void check_shape(const FieldSet& fields, int field, const char* letter) {
    if (field < 0) return;
    const FieldInfo& info = fields.schema().fields[field];
    if (info.components != 1 || !fields.covers(field, fields.whole()))
        throw InputError(fmt::format(
            "Poisson's {} needs one number in every cell, which the field {} does not have", letter,
            info.name));
}

/// Collective.
void refuse_non_finite(FieldSet& fields, Coefficient term, const char* letter) {
    if (term.field < 0 && !std::isfinite(term.number))
        throw InputError(fmt::format("Poisson's {} is {}", letter, term.number));
    if (term.field < 0) return;
    if (const auto cell = fields.first_non_finite(term.field))
        throw Error(fmt::format("Poisson's {}, the field {}, is NaN or infinite in cell {}", letter,
                                fields.schema().fields[term.field].name,
                                position_text(*cell, fields.schema().dims)));
}

struct CoefficientRange {
    double least, most;
};

/// Collective. Throws for a coefficient that is negative or no number.
CoefficientRange range_of(FieldSet& fields, Coefficient term, const char* letter) {
    refuse_non_finite(fields, term, letter);
    if (term.field < 0 && term.number < 0)
        throw InputError(
            fmt::format("Poisson's {} is {}, but must not be negative", letter, term.number));
    if (term.field < 0) return {term.number, term.number};
    const double least = fields.reduce(Reduction::min, term.field);
    if (least < 0)
        throw InputError(
            fmt::format("Poisson's {}, the field {}, goes down to {}, but must not be negative",
                        letter, fields.schema().fields[term.field].name, least));
    return {least, fields.reduce(Reduction::max, term.field)};
}

}  // namespace

/// Keeps a Multigrid for as long as it suits, and moves fields to and from it. It has its own
/// workspace, so it may outlive a simulator.
class PoissonSolver {
public:
    explicit PoissonSolver(PoissonOptions options) : options_(std::move(options)) {}

    PoissonResult solve(RunView run, int u, Coefficient f, Coefficient a, Coefficient b) {
        const NvtxRange range("halogen: solve");
        FieldSet& fields = run.fields;
        fields.domain().workspace.use_device();
        for (const auto& [field, letter] :
             {std::pair{u, "u"}, {f.field, "f"}, {a.field, "a"}, {b.field, "b"}})
            check_shape(fields, field, letter);
        const FieldInfo& info = fields.schema().fields[u];
        if (!is_floating(info.type) || info.is_half || info.role == FieldRole::output)
            throw InputError(fmt::format(
                "Poisson's u must be a stored field of float or double, unlike {}", info.name));
        if (run.record.members == 0) return solve_one(run, u, f, a, b);
        return members_.for_each(run, u, std::array{f, a, b},
                                 [&](RunView member) { return solve_one(member, u, f, a, b); });
    }

private:
    PoissonResult solve_one(RunView run, int u, Coefficient f, Coefficient a, Coefficient b) {
        FieldSet& fields = run.fields;
        Equation equation = equation_for(run.record, options_.boundary);
        equation.a_number = a.number;
        equation.b_number = b.number;
        lay_out(fields, run.record.geometry, equation, a.field < 0 && b.field < 0 && b.number > 0);
        set_up(fields, equation, a, b);

        const SolverGrid& top = multigrid_->finest();
        take(fields, {u}, SolverGrid::solution);
        bool is_checked = options_.remove_mean;
        const auto load_source = [&] {
            take(fields, f, SolverGrid::residual);
            if (!std::exchange(is_checked, true))
                check_balance(run, {u, f, a, b}, top, *closed_, conductance_);
            // Twice, as a large mean leaves one of rounding errors.
            for (int time = 0; time < 2; ++time) closed_->remove_means(SolverGrid::residual);
        };
        const auto [result, has_converged] =
            conjugate_gradients({*multigrid_, *closed_, contrast_, load_source}, options_);
        if (!has_converged) fail(fields, result, u, f);

        fields.begin_write(u);
        workspace_->stream().wait();
        for (const FieldSet::Target& target : fields.targets(u))
            run_cells(Export{top.data<double>(SolverGrid::solution), target.view}, top.owned(),
                      top.layout(), fields.domain().workspace);
        fields.domain().workspace.stream().wait();
        return result;
    }

    /// All that the grids' memory depends on.
    struct Layout {
        Partition partition;
        Point spacing;
        bool is_uniform;
        Index fields;  ///< Their identity.

        friend bool operator==(const Layout&, const Layout&) = default;
    };

    void lay_out(const FieldSet& fields, const Geometry& grid, const Equation& equation,
                 bool is_uniform) {
        const Domain& domain = fields.domain();
        Layout wanted{domain.partition, grid.spacing, is_uniform, fields.identity()};
        wanted.partition.reshape(
            std::max(grid.dims, 2),
            {equation.periodic.x != 0, equation.periodic.y != 0, equation.periodic.z != 0});
        if (layout_ == wanted) return;
        layout_.reset();
        matrix_key_.clear();
        closed_.reset();
        multigrid_.reset();
        workspace_.emplace(domain.workspace.space(), domain.workspace.threads());
        multigrid_.emplace(Domain{domain.ranks, wanted.partition, *workspace_}, fields.links(),
                           grid.spacing, is_uniform);
        layout_ = wanted;
    }

    void set_up(FieldSet& fields, const Equation& equation, Coefficient a, Coefficient b) {
        std::vector<double> key;
        for (const Coefficient term : {a, b})
            key.insert(
                key.end(),
                {1. * term.field,
                 term.field < 0 ? term.number : static_cast<double>(fields.version(term.field))});
        for (int face = 0; face < 6; ++face)
            key.insert(key.end(), {1. * equation.is_fixed[face % 2][face / 2],
                                   equation.held[face % 2][face / 2]});
        if (key == matrix_key_) return;

        matrix_key_.clear();
        const CoefficientRange as = range_of(fields, a, "a"), bs = range_of(fields, b, "b");
        if (!layout_->is_uniform) {
            take(fields, a, SolverGrid::a);
            take(fields, b, SolverGrid::b);
        }
        const double per_square =
            equation.per_square.x + equation.per_square.y + equation.per_square.z;
        conductance_ = bs.most * per_square;
        multigrid_->set_up(equation, as.most + conductance_);

        SolverGrid& top = multigrid_->finest();
        contrast_ = 1;
        if (!layout_->is_uniform) {
            const Coord size = equation.size;
            top.run(ClassifyCell{top.data<double>(SolverGrid::a), top.data<double>(SolverGrid::b),
                                 top.data<double>(SolverGrid::sink), per_square,
                                 bs.least == 0 ? std::max({size.x, size.y, size.z}) : 0.0,
                                 top.data(SolverGrid::right),
                                 top.data<double>(SolverGrid::residual)});
            const double weakest = top.least(SolverGrid::residual);
            contrast_ = conductance_ / weakest;
            constexpr double range_of_floats =
                1e35;  // The cycle would take weaker cells for walls.
            if (const double span = (as.most + conductance_) / weakest; span > range_of_floats)
                throw InputError(fmt::format(
                    "Poisson's a and b vary by a factor of {:.0e}, which is more than {}: give "
                    "walls a b of 0",
                    span, range_of_floats));
        }
        const bool is_one_cell = !layout_->is_uniform && fields.whole().count() == 1;
        if (as.least == 0 && (bs.least == 0 || is_one_cell))
            closed_.emplace(top);
        else
            closed_.emplace(top,
                            as.most == 0 && equation.is_fixed[0] + equation.is_fixed[1] == Coord{});
        matrix_key_ = std::move(key);
    }

    // On the simulator's stream, for which alone an output's values are valid.
    void take(FieldSet& fields, Coefficient from, SolverGrid::Array to) {
        const SolverGrid& top = multigrid_->finest();
        const Workspace& theirs = fields.domain().workspace;
        const auto copy = [&](const FieldView& view, const Box& box) {
            run_cells(Import{view, from.number, top.data<double>(to)}, box, top.layout(), theirs);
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
    std::vector<double> matrix_key_;  ///< All else that the matrices depend on.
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

PoissonResult Poisson::solve_fields(detail::RunView run, int u, detail::Coefficient f,
                                    detail::Coefficient a, detail::Coefficient b) const {
    return solver_->solve(run, u, f, a, b);
}

}  // namespace halogen
