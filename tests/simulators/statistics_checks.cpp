#include "simulators/statistics_checks.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include <cxxtest/TestSuite.h>

#include <halogen/io/recorders/averages.hpp>
#include <halogen/simulators/simulator.hpp>

#include "simulators/failures.hpp"

namespace test {

using namespace halogen;
using namespace halogen::detail;

/// Whole numbers, so that any order of summing them is exact.
struct Ramp {
    struct Cell {
        double u;
        float pair[2];
        std::int16_t edge;
        HALOGEN_FIELDS(Cell, u, pair, edge)
    };
    static constexpr auto stencil = star<3>(2);
    static constexpr int max_fused_steps = 0;
    using Layers = Layer<Fields<&Cell::edge>, 2, Face::x_low>;

    static double first(Coord p) { return (p.x * 7 + p.y * 31 + p.z * 17) % 101 - 40; }
    Cell initial(const Site<3>& site) const { return {first(site.position), {0, 0}, 3}; }
    HALOGEN_FN Cell update(const auto& n) const {
        const Cell c = n(0, 0, 0);
        return {c.u + 1, {c.pair[0] - 2, n.step() % 2 == 0 ? 1.F : 0.F}, c.edge};
    }
};

namespace {

using Cell = Ramp::Cell;

struct Beside {
    int weight;
    HALOGEN_FN double operator()(const auto& n) const {
        return n(0, 0, -2).u + weight * n(0, 0, 2).u;
    }
};

struct Where {
    HALOGEN_FN std::array<int, 2> operator()(const auto& n) const {
        return {n.position().x, n.position().z};
    }
};

std::vector<double> values_in_box(const Box& box, const std::function<double(Coord)>& value) {
    std::vector<double> values;
    for_each_cell(box, [&](Coord cell) { values.push_back(value(cell)); });
    return values;
}

/// The values that each result of a reduction has, x fastest.
std::vector<std::vector<double>> lines_of(const Along& axes,
                                          const std::function<double(Coord)>& value) {
    std::map<std::array<int, 3>, std::vector<double>> lines;
    for_each_cell(axes.box.value_or(Box{}), [&](Coord p) {
        lines[{axes.z ? 0 : p.z, axes.y ? 0 : p.y, axes.x ? 0 : p.x}].push_back(value(p));
    });
    std::vector<std::vector<double>> all;
    all.reserve(lines.size());
    for (auto& [place, line] : lines) all.push_back(std::move(line));
    return all;
}

}  // namespace

void expect_assignments(Backend backend) {
    // The larger grid takes several slabs, each of which reads the one before.
    for (const Coord size : {Coord{9, 7, 5}, Coord{1024, 1024, 7}}) {
        Simulator sim(Ramp{}, {.size = size, .boundary = "z=periodic", .backend = backend});
        sim.assign(&Cell::u, Beside{3});
        const Box some{{}, {9, size.y, size.z}};
        TS_ASSERT(sim.read(&Cell::u, some) == values_in_box(some, [&](Coord p) {
                      return Ramp::first({p.x, p.y, wrap(p.z - 2, size.z)}) +
                             3 * Ramp::first({p.x, p.y, wrap(p.z + 2, size.z)});
                  }));
        sim.assign(&Cell::pair, Where{});
        TS_ASSERT_EQUALS(sim.read(&Cell::pair, {{4, 1, 3}, {6, 2, 4}}),
                         (std::vector<float>{4, 3, 5, 3}));
    }
}

void expect_reductions_of_parts(Backend backend) {
    const Coord size{150, 130, 6};  // Along z alone, the results take two batches.
    Simulator sim(Ramp{}, {.size = size, .backend = backend});
    const auto beside = [&](Coord p) {
        return (p.z >= 2 ? Ramp::first(p - Coord{0, 0, 2}) : 0) +
               (p.z < 4 ? Ramp::first(p + Coord{0, 0, 2}) : 0);
    };
    std::mt19937 random(1);
    for (int trial = 0; trial < 16; ++trial) {
        Box box{{}, size};
        for (int axis = 0; axis < 3 && trial >= 8; ++axis) {
            box.low[axis] = static_cast<int>(random() % (axis == 0 ? 4 : size[axis]));
            box.high[axis] -= static_cast<int>(random() % (size[axis] - box.low[axis]));
        }
        const Along axes{(trial & 1) != 0, (trial & 2) != 0, (trial & 4) != 0, box};
        std::vector<double> sums, peaks, lows;
        for (const auto& line : lines_of(axes, Ramp::first))
            sums.push_back(std::accumulate(line.begin(), line.end(), 0.));
        for (const auto& line : lines_of(axes, beside)) peaks.push_back(std::ranges::max(line));
        for (const auto& line : lines_of(axes, [](Coord p) { return p.x < 2 ? 3 : 0; }))
            lows.push_back(std::ranges::min(line));
        TSM_ASSERT(trial, sim.sum(&Cell::u, axes) == sums);
        TSM_ASSERT(trial, sim.max(Beside{1}, axes) == peaks);
        TSM_ASSERT(trial, sim.min(&Cell::edge, axes) == lows);
        TS_ASSERT_EQUALS(sim.sum(&Cell::u, box), std::accumulate(sums.begin(), sums.end(), 0.));
        TS_ASSERT_EQUALS(sim.max(Beside{1}, box), std::ranges::max(peaks));
        TS_ASSERT_EQUALS(sim.min(&Cell::edge, box), std::ranges::min(lows));
    }
    sim.write(&Cell::u, {{0, 0, 0}, {1, 1, 6}}, {1e300, 1, -1e300, 0x1p-60, -1, 0});
    TS_ASSERT_EQUALS(sim.sum(&Cell::u, Along{.z = true})[0], 0x1p-60);
    TS_ASSERT_EQUALS(sim.count(&Cell::u, Along{.z = true})[0], 5);
    expect_failure<InputError>("no cells", [&] { sim.sum(&Cell::u, {{3, 3, 3}, {3, 4, 4}}); });
}

// The same questions outside the monitors are answered one by one.
void expect_monitors_to_be_right(Backend backend) {
    Simulator sim(Ramp{}, {.size = {30, 20, 10}, .backend = backend});
    const auto ask = [&] {
        return std::vector{sim.min(&Cell::u),
                           sim.sum(Beside{2}),
                           sim.max(&Cell::u),
                           sim.norm2(&Cell::u),
                           sim.sum(&Cell::u),
                           sim.norm1(&Cell::u),
                           sim.min(&Cell::edge),
                           sim.max(Beside{2}),
                           sim.sum(&Cell::pair, {{1, 2, 3}, {9, 9, 9}}),
                           sim.sum(Beside{static_cast<int>(sim.step())})};
    };
    for (int step = 1; step <= 4; ++step) {
        sim.run_to(step);
        const std::vector<double> expected = ask();
        static_cast<Simulation&>(sim).cells().measure([&] {
            TS_ASSERT_EQUALS(ask(), expected);
            sim.write(&Cell::u, {{5, 5, 5}, {6, 6, 6}}, {1000. * step});
            TS_ASSERT_EQUALS(sim.max(&Cell::u), 1000. * step);
        });
    }
}

// From step 3 to 10, u rises by one a step, pair[0] falls by two, and pair[1] is 1 and 0 by turns.
void expect_averages(Backend backend) {
    Simulator sim(Ramp{}, {.size = {12, 10, 8}, .dt = 0.5, .backend = backend});
    const Box box{{1, 2, 3}, {11, 9, 6}};
    const Averages averages(
        "", {.fields = {"edge"}, .box = box, .products = {{"u", "pair[0]"}}, .first_time = 1});
    sim.every(1, averages);
    sim.run_to(6);
    TS_ASSERT_DELTA(averages.variance("u")[0], 1.25, 1e-13);
    sim.run_to(10);
    const std::vector<double> u = values_in_box(box, Ramp::first), mean = averages.mean("u"),
                              pair = averages.variance("pair"),
                              product = averages.product("pair[0]", "u"),
                              covariance = averages.covariance("u", "pair[0]");
    for (std::size_t i = 0; i < u.size(); ++i) {
        TS_ASSERT_DELTA(mean[i], u[i] + 6.5, 1e-13);
        TS_ASSERT_DELTA(pair[2 * i], 4 * 63. / 12, 1e-13);
        TS_ASSERT_DELTA(pair[2 * i + 1], 0.25, 1e-15);
        TS_ASSERT_DELTA(covariance[i], -2 * 63. / 12, 1e-12);
        TS_ASSERT_DELTA(product[i], -13 * (u[i] + 6.5) - 10.5, 1e-11);
    }
    TS_ASSERT_EQUALS(averages.mean("edge"),
                     values_in_box(box, [](Coord p) { return p.x < 2 ? 3 : 0; }));
    expect_failure<InputError>("no product", [&] { averages.product("u", "u"); });
    sim.every(1, Averages("", {.products = {{"u", "pair"}}}));
    expect_failure<InputError>("such as pair[0]", [&] { sim.run_to(11); });
}

}  // namespace test
