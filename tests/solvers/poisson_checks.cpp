#include "solvers/poisson_checks.hpp"

#include <cmath>
#include <numbers>
#include <random>

#include <cxxtest/TestSuite.h>

#include <halogen/simulators/simulator.hpp>
#include <halogen/solvers/poisson.hpp>

#include "simulators/failures.hpp"
#include "solvers/rock.hpp"

namespace test {

using namespace halogen;
using halogen::detail::for_each_cell;

void expect_few_iterations(Backend backend) {
    using Cell = Rock<3>::Cell;
    for (const Coord size : {Coord{16, 16, 16}, Coord{64, 64, 64}, Coord{65, 33, 47}}) {
        for (const char* boundary : {"fixed", "mirror", "periodic"}) {
            Simulator sim(Rock<3>{}, {.size = size, .boundary = boundary, .backend = backend});
            std::mt19937 random(1);
            std::vector<double> f(sim.grid().box().count());
            for (double& value : f) value = static_cast<double>(random() % 1000);
            sim.write(&Cell::f, sim.grid().box(), f);
            const Poisson poisson({.tolerance = 1e-10, .remove_mean = true});
            TSM_ASSERT_LESS_THAN_EQUALS(boundary, poisson.solve(sim, &Cell::u, &Cell::f).iterations,
                                        14);
            if (boundary[0] != 'f')
                TS_ASSERT_DELTA(sim.sum(&Cell::u) / sim.norm1(&Cell::u), 0, 1e-13);
        }
    }
}

void expect_few_iterations_on_uneven_grids(Backend backend) {
    using Cell = Rock<3>::Cell;
    using Medium = Rock<3>::Medium;
    // Widths that vary 50-fold: finest at both walls, or at one.
    const auto edges = [](int cells, bool has_two_walls) {
        std::vector<double> all{0};
        for (int i = 0; i < cells; ++i) {
            const double far =
                has_two_walls ? 1 - std::abs(2. * i / (cells - 1) - 1) : i / (cells - 1.);
            all.push_back(all.back() + std::pow(50, far) / 12);
        }
        return all;
    };
    struct Ground {
        Edges stretched;
        Point b;
    };
    const std::vector<Ground> problems{
        {{.y = edges(48, true)}, {1, 1, 1}},
        {{.z = edges(33, false)}, {1, 1, 1}},
        {{edges(40, true), edges(48, false), edges(33, true)}, {1, 1, 1}},
        {{}, {100, 100, 1}},
        {{}, {1, 100, 1}},
        {{.z = edges(33, false)}, {100, 100, 1}}};
    for (const auto& [stretched, b] : problems) {
        for (const char* boundary : {"fixed", "mirror,x=periodic"}) {
            Simulator sim(Rock<3>{}, {.size = {40, 48, 33},
                                      .boundary = boundary,
                                      .backend = backend,
                                      .edges = stretched});
            std::mt19937 random(1);
            std::vector<double> f(sim.grid().box().count());
            for (double& value : f) value = static_cast<double>(random() % 1000);
            sim.write(&Cell::f, sim.grid().box(), f);
            const Poisson poisson({.remove_mean = true});
            TSM_ASSERT_LESS_THAN_EQUALS(
                boundary,
                poisson.solve(sim, &Cell::u, &Cell::f, 0, std::tuple{b.x, b.y, b.z}).iterations,
                15);
            sim.write(&Medium::b, sim.grid().box(), std::vector(f.size(), b.z));
            sim.write(&Cell::u, sim.grid().box(), std::vector(f.size(), 0.));
            TSM_ASSERT_LESS_THAN_EQUALS(
                boundary,
                poisson.solve(sim, &Cell::u, &Cell::f, 0, std::tuple{b.x, b.y, &Medium::b})
                    .iterations,
                15);
        }
    }
}

// A cosine between mirrors is an eigenvector, so each backward Euler step divides it by a number.
void expect_a_ripple_on_an_offset_to_decay(Backend backend) {
    using Cell = Rock<1>::Cell;
    constexpr int cells = 64, steps = 20;
    constexpr double dt = 1e-4, base = 101325, pi = std::numbers::pi;
    Simulator sim(
        Rock<1>{},
        {.size = {cells}, .spacing = {1. / cells}, .boundary = "mirror", .backend = backend});
    const Box all = sim.grid().box();
    std::vector<double> u(cells);
    for (int x = 0; x < cells; ++x) u[x] = base + std::cos(pi * (x + 0.5) / cells);
    sim.write(&Cell::u, all, u);
    const double first = u[0] - base;
    const Poisson poisson;
    for (int step = 0; step < steps; ++step) {
        for (double& value : u) value /= dt;
        sim.write(&Cell::f, all, u);
        poisson.solve(sim, &Cell::u, &Cell::f, 1 / dt);
        u = sim.read(&Cell::u, all);
    }
    const double eigenvalue = std::pow(2 * cells * std::sin(pi / 2 / cells), 2);
    TS_ASSERT_DELTA((u[0] - base) / first, std::pow(1 + dt * eigenvalue, -steps), 1e-8);
}

// The layers conduct in series, so the head falls in proportion to the resistance so far.
void expect_heads_between_walls(Backend backend) {
    const Coord size{64, 48};
    for (const double wall : {1e-5, 1e-9, 1e-12}) {
        Simulator sim(Rock<2>{}, {.size = size,
                                  .spacing = {10},
                                  .boundary = "mirror,x-=fixed:310,x+=fixed:300",
                                  .backend = backend});
        const Box all = sim.grid().box();
        const auto b_at = [&](int x) { return x / 2 == 10 || x / 2 == 20 ? wall : 1e-2; };
        std::vector<double> b;
        for_each_cell(all, [&](Coord cell) { b.push_back(b_at(cell.x)); });
        sim.write(&Rock<2>::Medium::b, all, b);
        Poisson().solve(sim, &Rock<2>::Cell::u, 0, 0, &Rock<2>::Medium::b);
        const std::vector<double> heads = sim.read(&Rock<2>::Cell::u, all);
        const double total = 60 / 1e-2 + 4 / wall;
        double before = 0;
        for (int x = 0; x < size.x; before += 1 / b_at(x++))
            TS_ASSERT_DELTA(heads[24 * size.x + x], 310 - 10 * (before + 0.5 / b_at(x)) / total,
                            1e-4);
    }
}

// The start is a billion times the answer, as in a second projection.
void expect_a_tiny_source_to_be_solved(Backend backend) {
    using Cell = Rock<2>::Cell;
    constexpr int cells = 32;
    constexpr double wave = 2 * std::numbers::pi / cells;
    Simulator sim(Rock<2>{}, {.size = {cells, cells}, .boundary = "periodic", .backend = backend});
    const Box all = sim.grid().box();
    std::mt19937 random(2);
    std::vector<double> start, f;
    for_each_cell(all, [&](Coord cell) {
        start.push_back(static_cast<double>(random() % 1000));
        f.push_back(1e-9 * std::cos(wave * cell.x));
    });
    sim.write(&Cell::u, all, start);
    sim.write(&Cell::f, all, f);
    Poisson().solve(sim, &Cell::u, &Cell::f);
    const std::vector<double> u = sim.read(&Cell::u, all);
    for (std::size_t i = 0; i < u.size(); ++i)
        TS_ASSERT_DELTA(u[i] * (2 - 2 * std::cos(wave)), f[i], 1e-16);
}

// A wall at x = 2 cuts off two cells. A flux of 1 between them takes a difference of 1.
void expect_closed_regions_to_need_balance(Backend backend) {
    using Cell = Rock<1>::Cell;
    constexpr auto b = &Rock<1>::Medium::b;
    Simulator sim(Rock<1>{}, {.size = {30}, .boundary = "x-=mirror", .backend = backend});
    expect_failure<Error>("remove_mean",
                          [&] { Poisson({.boundary = "mirror"}).solve(sim, &Cell::u, 1); });
    sim.write(b, sim.grid().box(), std::vector(30, 1.0));
    sim.write(b, {{2}, {3}}, {0.0});
    const Box pocket{{0}, {2}};
    const auto expect_unit_flux = [&](const Poisson& poisson) {
        poisson.solve(sim, &Cell::u, &Cell::f, 0, b);
        TS_ASSERT_DELTA(sim.read(&Cell::u, pocket)[0], 0.5, 1e-8);
        TS_ASSERT_DELTA(sim.read(&Cell::u, pocket)[1], -0.5, 1e-8);
    };
    sim.write(&Cell::f, pocket, {1.0, -1.0});
    expect_unit_flux(Poisson());
    sim.write(&Cell::f, pocket, {3.0, 1.0});
    expect_failure<Error>("mean of 2 in the region of 2 cells",
                          [&] { Poisson().solve(sim, &Cell::u, &Cell::f, 0, b); });
    expect_unit_flux(Poisson({.remove_mean = true}));
}

// With no flux through the faces and no gradients, u is f over a.
void expect_changes_to_be_followed(Backend backend) {
    using Cell = Rock<2>::Cell;
    const Poisson poisson({.boundary = "mirror", .tolerance = 1e-12});
    for (const int width : {30, 41}) {
        Simulator sim(Rock<2>{}, {.size = {width, 20}, .backend = backend});
        const Box all = sim.grid().box();
        const auto expect = [&](double u, auto a) {
            poisson.solve(sim, &Cell::u, 12, a);
            TS_ASSERT_DELTA(sim.min(&Cell::u), u, 1e-9);
            TS_ASSERT_DELTA(sim.max(&Cell::u), u, 1e-9);
        };
        expect(6, 2);
        expect(4, 3);
        for (const float a : {4.F, 6.F}) {
            sim.write(&Rock<2>::Medium::a, all, std::vector(all.count(), a));
            expect(12 / a, &Rock<2>::Medium::a);
        }
        for (const int step : {1, 2}) {
            sim.run_to(step);
            expect(12. / step, &Cell::v);
        }
        poisson.solve(sim, &Cell::v, 1, 8);
        TS_ASSERT_EQUALS(sim.read(&Cell::v, all), std::vector(all.count(), 0.125F));
        TS_ASSERT_EQUALS(poisson.solve(sim, &Cell::u, 0, 1).iterations, 0);
        TS_ASSERT_EQUALS(sim.count(&Cell::u), 0);
    }
}

void expect_solver_refusals(Backend backend) {
    using Cell = Rock<2>::Cell;
    constexpr auto b = &Rock<2>::Medium::b;
    Simulator sim(Rock<2>{}, {.size = {40, 30}, .backend = backend});
    const Poisson poisson;
    expect_failure<InputError>("tolerance is 0", [] { Poisson({.tolerance = 0}); });
    expect_failure<InputError>("a is -1", [&] { poisson.solve(sim, &Cell::u, 1, -1); });
    expect_failure<InputError>("b is nan",
                               [&] { poisson.solve(sim, &Cell::u, 1, 0, std::nan("")); });
    expect_failure<InputError>("field pair", [&] { poisson.solve(sim, &Cell::u, &Cell::pair); });
    expect_failure<InputError>("'model'",
                               [&] { Poisson({.boundary = "model"}).solve(sim, &Cell::u, 1); });
    expect_failure<Error>("after 2 iterations",
                          [&] { Poisson({.max_iterations = 2}).solve(sim, &Cell::u, 1); });
    TS_ASSERT_EQUALS(sim.count(&Cell::u), 0);

    sim.write(b, {{7, 8}, {9, 9}}, {-2.0, 1.0});
    expect_failure<InputError>("b, the field b, goes down to -2",
                               [&] { poisson.solve(sim, &Cell::u, 1, 0, b); });
    sim.write(b, {{7, 8}, {8, 9}}, {std::nan("")});
    expect_failure<Error>("field b, is NaN or infinite in cell (7, 8)",
                          [&] { poisson.solve(sim, &Cell::u, 1, 0, b); });
    sim.write(&Cell::f, {{39, 29}, {40, 30}}, {HUGE_VAL});
    expect_failure<Error>("field f, is NaN or infinite in cell (39, 29)",
                          [&] { poisson.solve(sim, &Cell::u, &Cell::f); });
    // A pocket between walls gets water, and another cell reaches a face.
    sim.write(b, {{7, 8}, {8, 9}}, {1.0});
    sim.write(b, {{0, 0}, {1, 1}}, {1.0});
    expect_failure<Error>("walls cut off", [&] { poisson.solve(sim, &Cell::u, 1, 0, b); });
}

}  // namespace test
