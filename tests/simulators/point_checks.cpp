#include "simulators/point_checks.hpp"

#include <numeric>
#include <random>

#include <cxxtest/TestSuite.h>

#include <halogen/io/recorders/spectra.hpp>
#include <halogen/simulators/simulator.hpp>
#include <halogen/storage/storage.hpp>

#include "simulators/failures.hpp"

namespace test {

using namespace halogen;

/// u goes round with the previous level, and `still` stays as it is.
struct Swing {
    struct Cell {
        double u, still;
        int count[2];
        HALOGEN_FIELDS(Cell, u, still, count)
    };
    struct Medium {
        double gain;
        HALOGEN_FIELDS(Medium, gain)
    };
    static constexpr auto stencil = star<2>(0);
    static constexpr bool remembers_previous = true;
    static constexpr int max_fused_steps = 2;
    static constexpr std::tuple offsets{offset(&Cell::still, {0.5, -0.5})};
    double twice_cosine = 1;

    Medium medium(const Site<2>& /*site*/) const { return {1}; }
    Cell initial(const Site<2>& site) const {
        return {site.position.x + 1., 0, {0, site.position.y}};
    }
    HALOGEN_FN Cell update(const auto& n) const {
        const Cell c = n(0, 0);
        return {twice_cosine * n.medium().gain * c.u - n.previous().u,
                c.still,
                {c.count[0] + 1, c.count[1]}};
    }
};

namespace {

using Sim = Simulator<Swing>;
constexpr auto u = &Swing::Cell::u, still = &Swing::Cell::still;
constexpr int width = 24, height = 20;
constexpr double pi = 3.141592653589793;

Options grid(Backend backend, const char* boundary = "fixed:0") {
    return {.size = {width, height},
            .spacing = {0.5, 2},
            .origin = {-1, 3},
            .dt = 0.25,
            .boundary = boundary,
            .backend = backend};
}

/// From a place in cells.
Point at(double x, double y) { return {-1 + 0.5 * x, 3 + 2 * y}; }

std::vector<double> all_of(Sim& sim, auto field) { return sim.read(field, sim.grid().box()); }

/// Gives `still` the values of a function of the place in cells, and reads them back at some
/// places.
std::vector<double> interpolated(Sim& sim, double (*function)(double, double),
                                 const std::vector<Point>& places, Interpolation how) {
    std::vector<double> values;
    detail::for_each_cell(sim.grid().box(),
                          [&](Coord cell) { values.push_back(function(cell.x + 1, cell.y)); });
    sim.write(still, sim.grid().box(), values);
    std::vector<Point> points;
    points.reserve(places.size());
    for (const Point place : places) points.push_back(at(place.x, place.y));
    const auto traces = sim.record(still, points, {how});
    sim.run_to(sim.step() + 1);
    return traces.values();
}

}  // namespace

void expect_points_to_interpolate(Backend backend) {
    Sim sim(Swing{}, grid(backend, "periodic"));
    const auto plane = [](double x, double y) { return 3 * x - 2 * y; };
    const std::vector<Point> inner{{12, 10}, {12.5, 9.5}, {5.3, 14.9}};
    const auto linear = interpolated(sim, plane, inner, Interpolation::linear);
    for (std::size_t i = 0; i < inner.size(); ++i)
        TS_ASSERT_DELTA(linear[i], plane(inner[i].x, inner[i].y), 1e-12);
    TS_ASSERT_EQUALS(interpolated(sim, plane, {{5.3, 14.9}}, Interpolation::nearest)[0],
                     plane(5, 15));

    // Four and five cells a wavelength, also across the edges. Each axis may add 0.14%.
    const auto wave = [](double x, double y) {
        return std::sin(pi * x / 2 + 1) * std::cos(2 * pi * y / 5);
    };
    const std::vector<Point> places{
        {0, 0}, {width, height}, {0.3, 19.6}, {12.5, 9.5}, {7.77, 3.21}};
    const auto sinc = interpolated(sim, wave, places, Interpolation::sinc);
    for (std::size_t i = 0; i < places.size(); ++i)
        TS_ASSERT_DELTA(sinc[i], wave(places[i].x, places[i].y), 0.003);

    Sim held(Swing{}, grid(backend, "fixed:2"));
    TS_ASSERT_DELTA(
        interpolated(
            held, [](double, double) { return 2.; }, {{0.1, height}}, Interpolation::linear)[0],
        2, 1e-12);
}

void expect_record_to_be_the_transpose_of_inject(Backend backend) {
    std::mt19937 random(5);
    const auto draws = [&](std::size_t count) {
        std::vector<double> values(count);
        for (double& value : values) value = static_cast<double>(random()) / 0x1p32;
        return values;
    };
    std::vector<Point> points{at(0, 0), at(width, 0.2), at(12, 10), at(12, 10)};
    for (const double place : draws(30)) points.push_back(at(width * place, height * draws(1)[0]));
    for (const char* boundary : {"fixed:0", "periodic", "x=mirror,y=fixed:1"}) {
        for (const auto how :
             {Interpolation::nearest, Interpolation::linear, Interpolation::sinc}) {
            const auto x = draws(std::size_t{width} * height), y = draws(points.size());
            Sim sim(Swing{}, grid(backend, boundary));
            sim.inject(still, points, y, {how});
            sim.run_to(3);
            const auto spread = all_of(sim, still);
            sim.write(still, sim.grid().box(), x);
            const auto traces = sim.record(still, points, {how});
            sim.run_to(4);
            TS_ASSERT_EQUALS(traces.first_step(), 3);
            TS_ASSERT_DELTA(std::inner_product(y.begin(), y.end(), traces.values().begin(), 0.),
                            std::inner_product(x.begin(), x.end(), spread.begin(), 0.), 1e-12);
        }
    }
}

void expect_sources_to_be_replaced(Backend backend) {
    Sim sim(Swing{}, grid(backend));
    const auto traces = sim.record(still, {at(6, 7)});
    sim.inject(still, {at(6, 7)}, {1, 2, 4, 8, 16, 32, 64});
    sim.inject(still, {at(6, 7), at(6, 7)}, {100, 200}, {.first_step = 1, .name = "other"});
    sim.run_to(3);
    sim.inject(still, {at(6, 7)}, {1000, 2000, 4000}, {.first_step = 3});
    sim.every(5, [&](Sim& s) {
        TS_ASSERT_EQUALS(traces.values().size(), 5U);
        s.inject(still, {}, {});
    });
    sim.run_to(7);
    TS_ASSERT_EQUALS(traces.values(), (std::vector<double>{1, 303, 307, 1307, 3307, 3307, 3307}));
    TS_ASSERT_EQUALS(sim.sum(still), 3307);
}

void expect_bad_points_refused(Backend backend) {
    Sim sim(Swing{}, grid(backend));
    const std::vector<Point> points{at(1, 1), at(1, 21)};
    expect_failure<InputError>(
        "at (-0.5, 45) is outside the grid, whose y is from 3 to 43; it is number 1",
        [&] { sim.inject(u, points, {1, 2}); });
    expect_failure<InputError>("receiver at (nan, 0)", [&] { return sim.record(u, {{NAN, 0}}); });
    expect_failure<InputError>("no points", [&] { return sim.record(u, {}); });
    expect_failure<InputError>("no whole number of rows of 2",
                               [&] { sim.inject(u, {at(1, 1), at(2, 2)}, {1, 2, 3}); });
    expect_failure<InputError>("row 1 for point 0",
                               [&] { sim.inject(u, {at(1, 1)}, {1, INFINITY}); });
    expect_failure<InputError>("unlike 'a/b'",
                               [&] { sim.inject(u, {at(1, 1)}, {1}, {.name = "a/b"}); });
    expect_failure<InputError>("cannot add to count",
                               [&] { sim.inject(&Swing::Cell::count, {at(1, 1)}, {1, 1}); });
    expect_failure<InputError>("must be nearest",
                               [&] { return sim.record(&Swing::Cell::count, {at(1, 1)}); });
    expect_failure<InputError>("cannot negate the field count",
                               [&] { const Sim other(Swing{}, grid(backend, "antimirror")); });
    sim.run_to(3);
    TS_ASSERT_EQUALS(sim.sum(still), 0);
}

void expect_many_points(Backend backend) {
    constexpr int count = 1'000'000;
    Sim sim(Swing{}, grid(backend, "periodic"));
    std::vector<Point> points;
    points.reserve(count);
    for (int i = 0; i < count; ++i) points.push_back(at(i % 96 / 4., i / 96 % 80 / 4.));
    sim.inject(still, points, std::vector<double>(count, 1), {Interpolation::linear});
    const auto traces = sim.record(&Swing::Cell::count, points, {Interpolation::nearest});
    sim.run_to(2);
    TS_ASSERT_EQUALS(sim.sum(still), count);
    const std::vector<int> values = traces.values();
    TS_ASSERT_EQUALS(values.size(), 4U * count);
    TS_ASSERT_EQUALS(values.end()[-2], 2);
    TS_ASSERT_EQUALS(values.back(), (count - 1) / 96 % 80 / 4);
}

void expect_states_to_come_back(Backend backend) {
    Sim sim(Swing{}, grid(backend));
    const auto traces = sim.record(u, {at(0.5, 0.5)});
    sim.run_to(2);
    sim.value("shots") = 1;
    const auto early = sim.save();
    TS_ASSERT_EQUALS(early.step(), 2);
    TS_ASSERT_EQUALS(early.bytes(), 2 * 24 * width * height);

    sim.value("shots") = 2;
    sim.set(&Swing::twice_cosine, 2);
    sim.write(&Swing::Medium::gain, {{0, 0}, {1, 1}}, {0.25});
    sim.run_to(9);
    const auto late = sim.save();
    const auto cells = all_of(sim, u);

    sim.restore(early);
    TS_ASSERT_EQUALS(sim.time(), 0.5);
    TS_ASSERT_EQUALS(sim.value("shots"), 1);
    sim.run_to(6);
    TS_ASSERT_EQUALS(traces.values(), (std::vector<double>{0, -1, -1, 0, 1, 1}));
    sim.restore(late);
    TS_ASSERT(all_of(sim, u) == cells);
    TS_ASSERT_EQUALS(sim.min(&Swing::Medium::gain), 0.25);

    sim.reset();
    TS_ASSERT_EQUALS(sim.value("shots"), 0);
    sim.run_to(1);
    TS_ASSERT_EQUALS(traces.values(), std::vector{2 * 0.25 - 1});

    // A step that is rejected, and taken again.
    bool rejected = false;
    const auto kept = sim.save();
    sim.every(3, [&](Sim& s) {
        if (!std::exchange(rejected, true)) s.restore(kept);
    });
    sim.run_to(4);
    TS_ASSERT_EQUALS(sim.max(&Swing::Cell::count), height - 1);
    TS_ASSERT_EQUALS(sim.read({{0, 0}, {1, 1}})[0].count[0], 4);

    Sim other(Swing{}, grid(backend));
    expect_failure<Error>("saved itself", [&] { other.restore(kept); });
    expect_failure<Error>("saved itself", [&] { other.restore({}); });
}

template <Space Where>
void expect_views(Sim& sim) {
    const Box box = sim.owned();
    const auto counts = sim.view<Where>(&Swing::Cell::count);
    TS_ASSERT_EQUALS(counts.size(), 2 * box.count());
    std::vector<int> seen(counts.size());
    const View<int, 3, Space::host> copy(seen.data(), box.size().x, box.size().y, 2);
    deep_copy(copy, counts);
    TS_ASSERT_EQUALS(copy(1, 2, 0), sim.step());
    TS_ASSERT_EQUALS(copy(1, 2, 1), box.low.y + 2);

    std::vector<double> sevens(box.count(), 7);
    deep_copy(sim.view<Where>(Sim::previous(u)),
              View<double, 2, Space::host>(sevens.data(), box.size().x, box.size().y));
    TS_ASSERT_EQUALS(sim.sum(Sim::previous(u)), 7 * width * height);
    expect_failure<InputError>("must be of Space::", [&] {
        sim.view<Where == Space::host ? Space::device : Space::host>(u);
    });
}

void expect_levels_to_be_reached(Backend backend) {
    Sim sim(Swing{}, grid(backend)), other(Swing{}, grid(backend));
    const Box corner{{0, 0}, {1, 1}};
    sim.run_to(2);
    sim.write(u, corner, {5});
    TS_ASSERT_EQUALS(sim.read(Sim::previous(u), corner)[0], 0);
    sim.write(Sim::previous(u), corner, {2});
    sim.run_to(3);
    TS_ASSERT_EQUALS(sim.read(u, corner)[0], 3);
    other.copy(still, sim, Sim::previous(u));
    TS_ASSERT_EQUALS(other.read(still, corner)[0], 5);
    sim.copy(Sim::previous(u), other, u);
    TS_ASSERT_EQUALS(sim.read(Sim::previous(u), corner)[0], 1);
    sim.space() == Space::host ? expect_views<Space::host>(sim) : expect_views<Space::device>(sim);
}

void expect_spectra(Backend backend) {
    // u is (x + 1) cos(w (t + dt / 2)) / cos(w dt / 2), with a period of six steps.
    Sim sim(Swing{}, grid(backend));
    const double frequency = 1 / (6 * 0.25);
    std::vector<double> frequencies(40, 2 * frequency);
    frequencies.back() = frequency;
    const Spectra spectra("", frequencies, {.fields = {"u"}, .box = Box{{10, 8}, {14, 12}}});
    sim.every(1, spectra);
    sim.run_to(7);
    sim.run_to(60);
    const auto sums = spectra.values("u");
    TS_ASSERT_EQUALS(sums.size(), 40U * 16);
    for (int i = 0; i < 16; ++i) {
        const std::complex<double> exact =
            std::polar((11 + i % 4) * 15. / 2 / std::cos(pi / 6), pi / 6);
        TS_ASSERT_DELTA(std::abs(sums[39 * 16 + i] - exact), 0, 1e-10);
        TS_ASSERT_DELTA(std::abs(sums[i]), 0, 1e-10);
    }
    expect_failure<InputError>("still", [&] { spectra.values("still"); });
    expect_failure<Error>("cannot go back to step 0", [&] { sim.reset(); });

    const auto start = [&](const Spectra& bad) {
        Sim other(Swing{}, grid(backend));
        other.every(1, bad);
        other.run_to(1);
    };
    expect_failure<InputError>("no frequencies", [&] { start({"", {}}); });
    expect_failure<InputError>("whole numbers", [&] { start({"", {1}, {.fields = {"count"}}}); });
    expect_failure<InputError>("not inside the grid",
                               [&] { start({"", {1}, {.box = Box{{0, 0}, {25, 1}}}}); });
    expect_failure<InputError>("the limit is",
                               [&] { start({"", std::vector<double>(100'000, 1)}); });
}

}  // namespace test
