// Solves random problems, and checks each against the equation's definition and a serial solve.

#include <cmath>
#include <random>

#include <cxxtest/TestSuite.h>

#include <halogen/simulators/simulator.hpp>
#include <halogen/solvers/poisson.hpp>

#include "solvers/poisson_checks.hpp"
#include "solvers/rock.hpp"

namespace test {
namespace {

using namespace halogen;
using namespace halogen::detail;

struct Problem {
    Options options;
    bool has_fields;  ///< Or else `a` and `b` are the same in all cells.
    std::vector<double> b, f, start;
    std::vector<float> a;
    double along_x = 1;  ///< What `b` is multiplied by for that axis.
};

/// The relative residual by the equation's definition, with each cell's balance times its volume.
/// Without sinks, `f` loses its mean.
double residual_of(const Problem& problem, const Geometry& grid, const std::vector<double>& u) {
    const Boundaries faces = parse_boundaries(problem.options.boundary, grid.dims);
    struct Row {
        double left, right, volume;
    };
    std::vector<Row> rows;
    bool has_sinks = false;
    double all_volume = 0;
    for_each_cell(grid.box(), [&](Coord cell) {
        const Index i = index_in(grid.box(), cell);
        const Point h = grid.widths(cell);
        double diagonal = problem.a[i];
        Row row{diagonal * u[i], problem.f[i], h.x * h.y * h.z};
        has_sinks = has_sinks || diagonal > 0;
        for (int face = 0; face < 2 * grid.dims; ++face) {
            const int axis = face / 2;
            const auto half_resistance = [&](Coord of) {
                return grid.widths(of)[axis] / (2 * problem.b[index_in(grid.box(), of)] *
                                                (axis == 0 ? problem.along_x : 1));
            };
            const Boundary& rule = faces[axis][face % 2];
            const double to_face = 1 / half_resistance(cell) / h[axis];
            Coord other = cell;
            other[axis] += 2 * (face % 2) - 1;
            if (rule.kind == BoundaryKind::periodic)
                other[axis] = wrap(other[axis], grid.size[axis]);
            if (grid.box().contains(other)) {
                const double c = 1 / (half_resistance(cell) + half_resistance(other)) / h[axis];
                row.left += c * (u[i] - u[index_in(grid.box(), other)]);
                diagonal += other != cell ? c : 0;
            } else if (rule.kind == BoundaryKind::gradient) {
                row.right += to_face * rule.value * h[axis] / 2;
            } else if (rule.kind != BoundaryKind::mirror && to_face > 0) {
                row.left += to_face * u[i];
                row.right += to_face * rule.value;
                diagonal += to_face;
                has_sinks = true;
            }
        }
        if (diagonal > 0) rows.push_back(row);
        all_volume += diagonal > 0 ? row.volume : 0;
        if (diagonal == 0 && problem.b[i] == 0) TS_ASSERT_EQUALS(u[i], problem.start[i]);
    });
    double mean = 0, misfit = 0, norm = 0;
    for (const Row& row : rows) mean += has_sinks ? 0 : row.right * row.volume / all_volume;
    for (const auto& [left, right, volume] : rows) {
        misfit += std::pow(volume * (right - mean - left), 2);
        norm += std::pow(volume * (right - mean), 2);
    }
    return norm > 0 ? static_cast<double>(std::sqrt(misfit / norm)) : 0;
}

Problem random_problem(std::mt19937& random, int dims) {
    const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1)); };
    const auto share = [&] { return up_to(1000) / 1000.; };
    Problem problem{{.size = {1, 1, 1}, .spacing = {1, 1, 1}, .boundary = "fixed"},
                    up_to(2) > 0,
                    {},
                    {},
                    {},
                    {}};
    for (int axis = 0; axis < dims; ++axis) {
        const int large = std::array{20000, 200, 50}[dims - 1];
        problem.options.size[axis] = 1 + (up_to(5) == 0 ? up_to(3) : up_to(large));
        problem.options.spacing[axis] = std::array{1., 1., 0.7, 3.}[up_to(3)];
        const std::string name(1, "xyz"[axis]);
        const std::array rules{"mirror",     "mirror",   "fixed:2",
                               "antimirror", "value:-1", "gradient:0.5"};
        problem.options.boundary += "," + name + "-=" + rules[up_to(5)];
        problem.options.boundary += "," + name + "+=" + rules[up_to(5)];
        std::vector<double>& edges = problem.options.edges[axis];
        if (up_to(3) == 0) edges = {-1};
        while (!edges.empty() && std::ssize(edges) <= problem.options.size[axis])
            edges.push_back(edges.back() + 0.2 + share() + 2. * double(edges.size()) / large);
        if (up_to(2) == 0) problem.options.boundary += "," + name + "=periodic";
    }
    if (up_to(3) == 0) problem.along_x = up_to(1) == 0 ? 0.02 : 7;
    const Box all{{}, problem.options.size};
    const double scale = std::array{1e-30, 1., 1., 1e25}[up_to(3)];
    const double a = up_to(2) == 0 ? 0.01 * scale : 0;
    const bool has_walls = problem.has_fields && dims > 1 && std::min(all.high.x, all.high.y) > 3;
    for_each_cell(all, [&](Coord cell) {
        // Pillars, which cut nothing off.
        const bool is_wall = has_walls && cell.x % 4 == 1 && cell.y % 4 == 1 && up_to(1) == 0;
        problem.b.push_back(is_wall ? 0 : scale * (problem.has_fields ? 0.1 + share() : 1));
        problem.a.push_back(
            static_cast<float>(is_wall ? 0 : a * (problem.has_fields ? share() : 1)));
        problem.f.push_back(scale * (share() - 0.3));
        problem.start.push_back(share());
    });
    return problem;
}

template <int Dims>
std::pair<std::vector<double>, int> solved(const Problem& problem, Options options) {
    using Cell = typename Rock<Dims>::Cell;
    using Medium = typename Rock<Dims>::Medium;
    // The other fields have mirrors, as their integers could not have all of these rules.
    std::string own = "mirror";
    const Boundaries faces = parse_boundaries(options.boundary, Dims);
    for (int face = 0; face < 2 * Dims; ++face) {
        const auto [kind, value] = faces[face / 2][face % 2];
        const bool has_number = kind == BoundaryKind::fixed || kind >= BoundaryKind::value;
        own += kind == BoundaryKind::periodic ? "," : ",u.";
        own += {"xyz"[face / 2], "-+"[face % 2], '='};
        own += kind_name(kind);
        if (has_number) own += ":" + Scalar::at(ScalarType::f64, &value).text();
    }
    const bool takes_entries = options.size.x % 2 == 0;
    const std::string whole = std::exchange(options.boundary, takes_entries ? own : "mirror");
    const Poisson poisson(
        {.boundary = takes_entries ? "" : whole, .tolerance = 1e-7, .remove_mean = true});
    Simulator sim(Rock<Dims>{}, options);
    const Box all = sim.grid().box();
    sim.write(&Medium::a, all, problem.a);
    sim.write(&Medium::b, all, problem.b);
    sim.write(&Cell::f, all, problem.f);
    sim.write(&Cell::u, all, problem.start);
    std::vector<double> across = problem.b;
    for (double& b : across) b *= problem.along_x;
    sim.write(&Medium::across, all, across);
    const auto solve = [&](auto a, auto b_x, auto b) {
        if (problem.along_x == 1) return poisson.solve(sim, &Cell::u, &Cell::f, a, b);
        const auto others = std::tuple_cat(std::array<decltype(b), Dims - 1>{});
        return std::apply(
            [&](auto... each) {
                return poisson.solve(sim, &Cell::u, &Cell::f, a, std::tuple{b_x, (each = b)...});
            },
            others);
    };
    const auto [iterations, residual] = problem.has_fields
                                            ? solve(&Medium::a, &Medium::across, &Medium::b)
                                            : solve(problem.a[0], across[0], problem.b[0]);
    const std::vector<double> u = sim.read(&Cell::u, all);
    // Rounding u itself leaves a residual that grows with the square of a long axis.
    const double floor = 1e-15 * std::pow(std::max({all.high.x, all.high.y, all.high.z}), 2);
    TSM_ASSERT_DELTA(whole, residual_of(problem, sim.grid(), u), residual, 1e-10 + floor);
    TS_ASSERT_LESS_THAN_EQUALS(residual, 1e-7);
    TS_ASSERT_LESS_THAN(iterations, 40);
    return {u, iterations};
}

}  // namespace

void expect_random_problems_to_be_solved(Backend backend, bool mixed) {
    const Communicator world(MPI_COMM_WORLD);
    std::mt19937 random(world.size());
    for (int trial = 0; trial < (world.size() == 1 ? 90 : 18); ++trial) {
        const int dims = 1 + trial % 3;
        const Problem problem = random_problem(random, dims);
        const auto solve = std::array{solved<1>, solved<2>, solved<3>}[dims - 1];
        Options serial = problem.options, shared = serial;
        serial.backend = Backend::cpu;
        serial.threads = 1;
        serial.communicator = MPI_COMM_SELF;
        shared.backend = mixed && trial % 2 == 1 && world.rank() == 1 ? Backend::cpu : backend;
        shared.threads = 2;
        if (const int axis = trial / 3 % 3; axis < dims && shared.size[axis] >= world.size())
            (shared.ranks = {1, 1, 1})[axis] = world.size();
        TSM_ASSERT(trial, solve(problem, shared) == solve(problem, serial));
    }
}

}  // namespace test
