#include "simulators/simulator_checks.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include <cxxtest/TestSuite.h>

#include <halogen/core/error.hpp>
#include <halogen/storage/memory/allocation.hpp>

#include "simulators/failures.hpp"
#include "simulators/models.hpp"

namespace test {
namespace {

using namespace halogen;
using Tags = Simulator<Drift>;

constexpr int nx = 23, ny = 19, cells = nx * ny;

Options periodic(Backend backend) {
    return {.size = {nx, ny}, .boundary = "periodic", .backend = backend};
}

Index tag_at(int x, int y, int step) {
    return detail::wrap(x - step, nx) + 100 * detail::wrap(y - step, ny);
}

}  // namespace

void expect_sine_mode_to_decay(Backend backend) {
    constexpr int width = 64, height = 48, steps = 101;
    Simulator sim(Mode{}, {.size = {width, height}, .boundary = "periodic", .backend = backend});
    const auto before = sim.read(&Mode::Cell::u, sim.grid().box());
    sim.run_to(steps);
    const auto after = sim.read(&Mode::Cell::u, sim.grid().box());
    const double factor = 1 + 0.2 * (2 * std::cos(Mode::phase(3, 1, width)) +
                                     2 * std::cos(Mode::phase(2, 1, height)) - 4);
    for (std::size_t i = 0; i < after.size(); ++i)
        TS_ASSERT_DELTA(after[i], before[i] * std::pow(factor, steps), 1e-13);
}

void expect_diagonal_shift(Backend backend) {
    Tags sim(Drift{}, periodic(backend));
    sim.run_to(31);
    const auto tags = sim.read(&Drift::Cell::tag, sim.grid().box());
    for (int i = 0; i < cells; ++i) TS_ASSERT_EQUALS(tags[i], tag_at(i % nx, i / nx, 31));
}

void expect_exact_reductions(Backend backend) {
    Tags sim(Drift{}, periodic(backend));
    constexpr auto total = &Drift::Cell::total;
    // Pairs of every magnitude that cancel, and one value that any rounding would lose.
    std::mt19937 random(5);
    std::vector<double> values{0x1p-1060};
    while (values.size() < cells) {
        values.push_back(std::ldexp(static_cast<double>(random()) + 1,
                                    static_cast<int>(random() % 1980) - 1000));
        values.push_back(-values.back());
    }
    std::shuffle(values.begin(), values.end(), random);
    sim.write(total, sim.grid().box(), values);
    TS_ASSERT_EQUALS(sim.sum(total), 0x1p-1060);
    TS_ASSERT_EQUALS(sim.max(total), *std::max_element(values.begin(), values.end()));
    TS_ASSERT_EQUALS(sim.min(total), -sim.norm_max(total));

    values.assign(cells, 0.0);
    values[200] = -0.0;
    sim.write(total, sim.grid().box(), values);
    TS_ASSERT(std::signbit(sim.min(total)) && !std::signbit(sim.max(total)));
    sim.write(total, {{22, 18}, {23, 19}}, {NAN});
    TS_ASSERT(std::isnan(sim.min(total)) && std::isnan(sim.max(total)) &&
              std::isnan(sim.sum(total)));

    TS_ASSERT_EQUALS(sim.sum(&Drift::Cell::pair), -cells);
    TS_ASSERT_EQUALS(sim.norm1(&Drift::Cell::pair), 3 * cells);
    TS_ASSERT_EQUALS(sim.norm2(&Drift::Cell::pair), std::sqrt(5.0 * cells));
    TS_ASSERT_EQUALS(sim.count(&Drift::Cell::tag), cells - 1);
    std::vector<std::int64_t> tags(cells);
    tags.front() = (Index{1} << 62) + 3;
    tags.back() = -(Index{1} << 62);
    sim.write(&Drift::Cell::tag, sim.grid().box(), tags);
    TS_ASSERT_EQUALS(sim.sum(&Drift::Cell::tag), 3);
}

void expect_reductions_of_functions(Backend backend) {
    Tags sim(Drift{}, periodic(backend));
    sim.run_to(5);
    TS_ASSERT_EQUALS(sim.sum(TagStep{1}), 0);
    TS_ASSERT_EQUALS(sim.min(TagStep{1}), 1 - nx);
    TS_ASSERT_EQUALS(sim.max(TagStep{-1}), nx - 1);
    TS_ASSERT_EQUALS(sim.min(&Drift::Output::rise), 100 * (1 - ny));
    TS_ASSERT_EQUALS(sim.sum(&Drift::Medium::gain), cells);
}

void expect_boxes_to_be_read_and_written(Backend backend) {
    Tags sim(Drift{}, periodic(backend));
    const Box box{{10, 8}, {13, 11}};
    sim.every(4, [&](Tags& s) {
        auto inside = s.read(box);
        for (Drift::Cell& cell : inside) cell.pair[1] = static_cast<float>(cell.tag);
        s.write(box, inside);
        s.write(&Drift::Medium::gain, {{11, 9}, {12, 10}}, {10});
    });
    sim.run_to(6);
    const auto pairs = sim.read(&Drift::Cell::pair, {{12, 10}, {14, 11}});
    TS_ASSERT_EQUALS(pairs, (std::vector<float>{1, static_cast<float>(tag_at(12, 10, 4)), 1, -2}));
    TS_ASSERT_EQUALS(sim.read(&Drift::Cell::total, {{10, 9}, {12, 10}}),
                     (std::vector<double>{6, 24}));
    expect_failure<InputError>("is not inside the grid of 23x19",
                               [&] { sim.read({{20, 0}, {24, 1}}); });
    expect_failure<InputError>("takes 9 values, but 1", [&] { sim.write(box, {Drift::Cell{}}); });
    expect_failure<InputError>("is an output",
                               [&] { sim.write(&Drift::Output::rise, {{}, {1, 1}}, {0}); });
}

void expect_events_in_order(Backend backend) {
    struct Noting : detail::Recorder {
        Noting(std::string& log, detail::Phase when) : log(log), when(when) {}
        detail::Phase phase() const override { return when; }
        void record(detail::RunView /*run*/) override {
            log += when == detail::Phase::snapshot ? "s" : "c";
        }
        std::string& log;
        detail::Phase when;
    };
    Options options = periodic(backend);
    options.dt = 0.1;
    Tags sim(Drift{}, options);
    std::string log;
    sim.every(6, Noting(log, detail::Phase::checkpoint));
    sim.every(3, Noting(log, detail::Phase::snapshot));
    sim.every(2, [&](auto& s) { log += " " + std::to_string(s.step()); });
    sim.every(Time{0.3}, [&](auto& /*s*/) { log += "t"; });
    TS_ASSERT(sim.run_to(6));
    TS_ASSERT(sim.run_to(Time{0.9}));
    TS_ASSERT_EQUALS(log, " 2ts 4 6tsc 8ts");
    TS_ASSERT(sim.run_until([](auto& s) { return s.max(&Drift::Cell::total) > 1.45; }, 4));
    TS_ASSERT_EQUALS(sim.step(), 17);
    TS_ASSERT(!sim.run_until([](auto& /*s*/) { return false; }, 1, 3));
    TS_ASSERT_EQUALS(sim.step(), 20);
}

void expect_clock_and_parameters(Backend backend) {
    Tags sim(Drift{}, periodic(backend));
    sim.every(4, [](Tags& s) {
        s.set_dt(s.dt() / 2);
        s.set(&Drift::rate, ++s.value("changes") + 1);
    });
    sim.run_to(Time{6.5});
    TS_ASSERT_EQUALS(sim.step(), 10);
    TS_ASSERT_EQUALS(sim.time(), 4 + 4 * 0.5 + 2 * 0.25);
    TS_ASSERT_EQUALS(sim.model().rate, 3);
    TS_ASSERT_EQUALS(sim.min(&Drift::Cell::total), 4 + 2 * 4 * 0.5 + 3 * 2 * 0.25);
    expect_failure<InputError>("dt is 0", [&] { sim.set_dt(0); });
}

void expect_one_rank_to_stop_all(Backend backend) {
    Tags sim(Drift{}, periodic(backend));
    const int last = detail::Communicator(MPI_COMM_WORLD).size() - 1;
    sim.every(7, [&](Tags& s) {
        if (s.rank() == last && s.step() == 14) s.stop();
    });
    TS_ASSERT(!sim.run_to(100));
    TS_ASSERT_EQUALS(sim.step(), 14);
    TS_ASSERT(sim.run_to(20));
}

void expect_guard(Backend backend) {
    for (const bool guard : {true, false}) {
        Options options = periodic(backend);
        options.guard = guard;
        Tags sim(Drift{}, options);
        sim.every(1100, [](Tags& s) {
            s.write(&Drift::Medium::gain, {{20, 17}, {22, 19}}, {1, INFINITY, NAN, 1});
        });
        if (guard)
            expect_failure<Error>("; the first such cell is (21, 17)",
                                  [&] { sim.run_to(1'000'000); });
        else
            sim.run_to(4200);
        TS_ASSERT_LESS_THAN_EQUALS(sim.step(), 4200);
    }
}

void expect_a_blown_up_dt_to_name_its_cell(Backend backend) {
    Options options = periodic(backend);
    options.guard = false;
    Tags sim(Drift{}, options);
    expect_failure<InputError>("dt is nan", [&] { sim.set_dt(NAN); });
    sim.run_to(3);
    expect_failure<InputError>("dt is -1", [&] { sim.set_dt(-1); });
    // The cells are finite, and the function of them is not.
    sim.write(&Drift::Cell::total, {{5, 7}, {6, 8}}, {-1.0});
    expect_failure<Error>(
        "dt became nan at step 3: a function that was reduced is NaN or infinite; the first such "
        "cell is (5, 7)",
        [&] { sim.set_dt(1 / sim.max(RootOfTotal{})); });
    sim.write(&Drift::Cell::total, {{20, 17}, {21, 18}}, {HUGE_VAL});
    expect_failure<Error>(
        "dt became 0 at step 3: the field total became NaN or infinite between steps 0 and 3; the "
        "first such cell is (20, 17)",
        [&] { sim.set_dt(1 / sim.max(&Drift::Cell::total)); });
}

void expect_reads_to_be_checked(Backend backend) {
    Drift wide;
    wide.reach = 2;
    Tags sim(wide, periodic(backend));
    expect_failure<Error>("reads the offset (-2, -1), outside its stencil box<2>(1)",
                          [&] { sim.run_to(1); });
    expect_failure<Error>("reads the offset (3, 0)", [&] { sim.sum(TagStep{3}); });
}

void expect_copies_between_simulators(Backend backend) {
    Simulator mode(Mode{}, periodic(backend));
    const auto u = mode.read(&Mode::Cell::u, mode.grid().box());
    for (const Backend other : {backend, Backend::cpu}) {
        Options options = periodic(other);
        options.ranks = {1,
                         detail::Communicator(MPI_COMM_WORLD).size()};  // Not cut like the first.
        Tags tags(Drift{}, options);
        tags.copy(&Drift::Medium::gain, mode, &Mode::Cell::u);
        tags.run_to(1);
        TS_ASSERT_EQUALS(tags.read(&Drift::Cell::total, tags.grid().box()), u);
        mode.copy(&Mode::Cell::u, tags, &Drift::Output::rise);
        TS_ASSERT_EQUALS(mode.norm1(&Mode::Cell::u), 2 * 100 * nx * (ny - 1));
        mode.write(&Mode::Cell::u, mode.grid().box(), u);
    }
    Tags smaller(Drift{}, {.size = {9, 9}, .backend = backend});
    expect_failure<InputError>("of one size",
                               [&] { mode.copy(&Mode::Cell::u, smaller, &Drift::Cell::total); });
}

void expect_samples(Backend backend) {
    Tags sim(Drift{}, periodic(backend));
    // The cells around the corner that four ranks share, and one far off.
    const std::vector<Point> points{{10, 8}, {11, 8}, {10, 9}, {11, 9}, {22, 0}};
    const auto tags = sim.record(&Drift::Cell::tag, points, {Interpolation::nearest});
    const auto rises = sim.record(&Drift::Output::rise, points, {Interpolation::nearest});
    std::vector<Index> expected_tags;
    std::vector<double> expected_rises;
    for (int step = 1; step <= 5; ++step) {
        for (const Point point : points) {
            const auto x = static_cast<int>(point.x), y = static_cast<int>(point.y);
            expected_tags.push_back(tag_at(x, y, step));
            expected_rises.push_back(
                static_cast<double>(tag_at(x, y + 1, step) - tag_at(x, y, step)));
        }
        if (step < 3) continue;
        sim.run_to(step);
        TS_ASSERT(tags.values() == expected_tags);
        TS_ASSERT(rises.values() == expected_rises);
    }
}

void expect_ensemble(Backend backend) {
    const int member = detail::Communicator(MPI_COMM_WORLD).rank() % 2;
    Options options = periodic(backend);
    MPI_Comm_split(MPI_COMM_WORLD, member, 0, &options.communicator);
    Drift model;
    model.rate = 1 + member;
    Tags sim(model, options);
    MPI_Comm_free(&options.communicator);
    sim.run_to(10 + member);
    TS_ASSERT_EQUALS(sim.sum(&Drift::Cell::total), cells * (1 + member) * (10 + member));
}

void expect_bad_options_refused(Backend backend) {
    const auto expect = [&](const char* text, Options options) {
        options.backend = backend;
        expect_failure<InputError>(text, [&] { const Tags sim(Drift{}, options); });
    };
    expect("the size in y is 0", {.size = {8}});
    expect("the model is 2-D", {.size = {8, 8, 8}});
    expect("a grid of 2000000x2000000 does not fit", {.size = {2'000'000, 2'000'000}});
    expect("only one face of x periodic", {.size = {8, 8}, .boundary = "x-=periodic"});
    expect("needs a function boundary", {.size = {8, 8}, .boundary = "y=model"});
    expect("does not fit the field tag", {.size = {8, 8}, .boundary = "fixed:0.5"});
    expect("the depth is -1", {.size = {8, 8}, .depth = -1});
}

void expect_half_to_convert_as_on_the_host(Backend backend) {
    // Every Half; and every tie between two, with the floats beside it.
    std::vector<Converting::Cell> before, after;
    for (std::uint32_t bits = 0; bits < 1 << 16; ++bits) {
        for (const std::uint32_t rest : {0xFFFU, 0x1000U, 0x1001U}) {
            const float wide = std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
            const float half_step =
                (bits & 0x7C00) == 0 ? 0x1p-25F * static_cast<float>(rest) / 0x1000 : 0;
            const float near =
                half_step > 0 ? wide + half_step
                              : std::bit_cast<float>(std::bit_cast<std::uint32_t>(wide) | rest);
            before.push_back({near, wide});
            after.push_back({wide, near});
        }
    }
    Simulator sim(Converting{}, {.size = {3 << 16}, .guard = false, .backend = backend});
    sim.write(sim.grid().box(), before);
    sim.run_to(1);
    TS_ASSERT(
        std::ranges::equal(sim.read(sim.grid().box()), after, [](const auto& a, const auto& b) {
            return std::bit_cast<std::uint32_t>(a.wide) == std::bit_cast<std::uint32_t>(b.wide) &&
                   std::bit_cast<std::uint16_t>(a.narrow) == std::bit_cast<std::uint16_t>(b.narrow);
        }));
}

void expect_no_allocation_while_running(Backend backend) {
    Tags sim(Drift{}, periodic(backend));
    sim.every(3, [](Tags& s) {
        s.set(&Drift::rate, s.max(TagStep{1}));
        s.write(&Drift::Cell::total, s.grid().box(), s.read(&Drift::Output::rise, s.grid().box()));
    });
    sim.run_to(1);
    const auto before = detail::allocation_count();
    sim.run_to(200);
    TS_ASSERT_EQUALS(detail::allocation_count(), before);
}

void expect_more_than_2_to_the_31_cells(Backend backend) {
    constexpr int n = 1291;
    Simulator sim(Bytes{},
                  detail::EngineOptions({.size = {n, n, n}, .backend = backend}, {.variant = 0}));
    TS_ASSERT_EQUALS(sim.count(&Bytes::Cell::b), Index{n} * n * n);
    sim.run_to(3);
    TS_ASSERT_EQUALS(sim.count(&Bytes::Cell::b), Index{n} * n * (n - 3));
    TS_ASSERT_EQUALS(sim.read({{n - 1, n - 1, n - 1}, {n, n, n}})[0].b, 1 + (n - 4) % 200);
}

}  // namespace test
