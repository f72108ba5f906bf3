// Poisson beside hypre's conjugate gradients with PFMG, on the ranks that it is started with.

#include <cstdio>

#include <HYPRE_struct_ls.h>

#include <halogen/comm/mpi/environment.hpp>

#include "groundwater.hpp"

namespace {

using bench::Groundwater;
using halogen::Box;
using halogen::Coord;

constexpr int side = 256;
constexpr double tolerance = 1e-10;

void check(HYPRE_Int status) {
    if (status != 0) throw halogen::Error("hypre failed with status " + std::to_string(status));
}

double seconds_of(const std::function<void()>& work) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    work();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - start;
}

/// The same matrix as Poisson's for fixed faces, with this rank's part of a right-hand side.
class HypreProblem {
public:
    HypreProblem(const Box& box, std::vector<double> f) {
        std::array low{box.low.x, box.low.y, box.low.z},
            high{box.high.x - 1, box.high.y - 1, box.high.z - 1};
        check(HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &grid_));
        check(HYPRE_StructGridSetExtents(grid_, low.data(), high.data()));
        check(HYPRE_StructGridAssemble(grid_));
        // It is symmetric, so the cell and its low neighbours are enough.
        std::array entries{0, 1, 2, 3};
        check(HYPRE_StructStencilCreate(3, 4, &stencil_));
        for (const int entry : entries) {
            std::array offset{0, 0, 0};
            if (entry > 0) offset[entry - 1] = -1;
            check(HYPRE_StructStencilSetElement(stencil_, entry, offset.data()));
        }
        std::vector<double> values;
        halogen::detail::for_each_cell(box, [&](Coord cell) {
            values.push_back(6);
            for (int axis = 0; axis < 3; ++axis)
                values.back() += cell[axis] % (side - 1) == 0 ? 1 : 0;
            for (int axis = 0; axis < 3; ++axis) values.push_back(cell[axis] > 0 ? -1 : 0);
        });
        check(HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid_, stencil_, &matrix_));
        check(HYPRE_StructMatrixSetSymmetric(matrix_, 1));
        check(HYPRE_StructMatrixInitialize(matrix_));
        check(HYPRE_StructMatrixSetBoxValues(matrix_, low.data(), high.data(), 4, entries.data(),
                                             values.data()));
        check(HYPRE_StructMatrixAssemble(matrix_));
        for (HYPRE_StructVector* vector : {&f_, &u_}) {
            check(HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid_, vector));
            check(HYPRE_StructVectorInitialize(*vector));
            check(HYPRE_StructVectorSetBoxValues(*vector, low.data(), high.data(), f.data()));
            check(HYPRE_StructVectorAssemble(*vector));
        }
    }
    HypreProblem(const HypreProblem&) = delete;
    HypreProblem& operator=(const HypreProblem&) = delete;
    ~HypreProblem() {
        HYPRE_StructVectorDestroy(u_);
        HYPRE_StructVectorDestroy(f_);
        HYPRE_StructMatrixDestroy(matrix_);
        HYPRE_StructStencilDestroy(stencil_);
        HYPRE_StructGridDestroy(grid_);
    }

    /// With PFMG's settings of those numbers.
    void solve(int relaxation, int coarse_matrix, int skips, bool prints) const {
        HYPRE_StructSolver solver = nullptr, cycle = nullptr;
        check(HYPRE_StructVectorSetConstantValues(u_, 0));
        check(HYPRE_StructPCGCreate(MPI_COMM_WORLD, &solver));
        check(HYPRE_StructPCGSetTol(solver, tolerance));
        check(HYPRE_StructPCGSetTwoNorm(solver, 1));
        check(HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &cycle));
        check(HYPRE_StructPFMGSetMaxIter(cycle, 1));
        check(HYPRE_StructPFMGSetTol(cycle, 0));
        check(HYPRE_StructPFMGSetZeroGuess(cycle));
        check(HYPRE_StructPFMGSetRelaxType(cycle, relaxation));
        check(HYPRE_StructPFMGSetRAPType(cycle, coarse_matrix));
        check(HYPRE_StructPFMGSetSkipRelax(cycle, skips));
        check(
            HYPRE_StructPCGSetPrecond(solver, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, cycle));
        const double set_up =
            seconds_of([&] { check(HYPRE_StructPCGSetup(solver, matrix_, f_, u_)); });
        const double solving =
            seconds_of([&] { check(HYPRE_StructPCGSolve(solver, matrix_, f_, u_)); });
        int iterations = 0;
        check(HYPRE_StructPCGGetNumIterations(solver, &iterations));
        check(HYPRE_StructPFMGDestroy(cycle));
        check(HYPRE_StructPCGDestroy(solver));
        if (prints)
            std::printf(
                "hypre, relax %d, RAP %d, skip %d: %d iterations, %.3g s, %.3g s with the set-up\n",
                relaxation, coarse_matrix, skips, iterations, solving, set_up + solving);
    }

private:
    HYPRE_StructGrid grid_ = nullptr;
    HYPRE_StructStencil stencil_ = nullptr;
    HYPRE_StructMatrix matrix_ = nullptr;
    HYPRE_StructVector f_ = nullptr, u_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) try {
    const halogen::Environment mpi(argc, argv);
    using Cell = Groundwater::Cell;
    halogen::Simulator sim(Groundwater{}, {.size = {side, side, side}, .threads = 1});
    sim.assign(&Cell::f, Groundwater::Noise{1});
    const halogen::Poisson poisson({.tolerance = tolerance});
    std::array<double, 2> seconds{};
    int iterations = 0;
    for (double& each : seconds) {
        sim.assign(&Cell::u, Groundwater::Noise{0});
        each = seconds_of([&] { iterations = poisson.solve(sim, &Cell::u, &Cell::f).iterations; });
    }
    if (sim.rank() == 0)
        std::printf("Halogen: %d iterations, %.3g s, %.3g s with the set-up\n", iterations,
                    seconds[1], seconds[0]);

    const auto view = sim.view<halogen::Space::host>(&Cell::f);
    std::vector<double> f;
    halogen::detail::for_each_cell({{}, sim.owned().size()},
                                   [&](Coord at) { f.push_back(view(at.x, at.y, at.z)); });
    check(HYPRE_Init());
    {
        const HypreProblem problem(sim.owned(), std::move(f));
        problem.solve(1, 0, 1, sim.rank() == 0);  // Its defaults.
        problem.solve(2, 1, 1, sim.rank() == 0);
        problem.solve(2, 1, 0, sim.rank() == 0);
    }
    check(HYPRE_Finalize());
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "halogen-bench-hypre: %s\n", error.what());
    return 1;
}
