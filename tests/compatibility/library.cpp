// Usage: compatibility_library
//
// A program of its own. It prints its results, and writes its files into the current folder, where
// it expects grain.npy and points.csv.

#include <cstdint>
#include <cstdio>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include <halogen/halogen.hpp>

#include "check.hpp"

using compatibility::throws;
using halogen::Box;
using halogen::Coord;
using halogen::Face;
using halogen::Index;
using halogen::Point;
using halogen::Time;

/// Two stages in 1-D, with ghosts two deep.
struct Rod {
    struct Cell {
        double u, flux, peak;
        HALOGEN_FIELDS(Cell, u, flux, peak)
    };
    static constexpr auto stencil = halogen::star<1>(2);
    static constexpr int stages = 2;
    static constexpr int max_fused_steps = 1;
    using Writes =
        halogen::Stages<halogen::Fields<&Cell::flux>, halogen::Fields<&Cell::u, &Cell::peak>>;
    using Scratch = halogen::Fields<&Cell::flux>;
    using Local = halogen::Fields<&Cell::peak>;
    static constexpr std::tuple offsets{halogen::offset(&Cell::u, Point{0.5})};

    static constexpr int readings = 2;
    double period = 4;
    HALOGEN_PARAMETERS(Rod, period)

    double rate = 0;

    void prepare(const halogen::GridInfo& grid) { rate = grid.dt / period / readings; }

    Cell initial(const halogen::Site<1>& site) const { return {site.random(), 0, 0}; }

    HALOGEN_FN Cell boundary(const auto& ghost) const {
        Cell cell = ghost.inside(ghost.depth());
        if (ghost.face() == Face::x_high) cell.u += 0.125 * (1 + ghost.depth());
        if (ghost.face() == Face::x_low && ghost.stage() == 1) cell.flux = 0.25;
        return cell;
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell cell = n(0);
        if constexpr (stage == 0) {
            cell.flux = (n(1).u - cell.u) - (n(2).u - n(-1).u) / 16;
        } else {
            cell.u += rate * (cell.flux - n(-1).flux);
            cell.peak = cell.u > cell.peak ? cell.u : cell.peak;
        }
        return cell;
    }
};

template <class T>
HALOGEN_HOST_DEVICE T all_of_math(T v) {
    namespace math = halogen::math;
    const T angle = math::atan2(math::sin(v), math::cos(v * static_cast<T>(math::pi)));
    return angle + math::tanh(v) * math::log(1 + math::exp(-v * v));
}

/// Diagonals in 3-D, with an array, a bool and a medium that the program fills.
struct Block {
    struct Cell {
        double u;
        float pair[2];
        bool hot;
        HALOGEN_FIELDS(Cell, u, pair, hot)
    };
    struct Medium {
        double grain;
        HALOGEN_FIELDS(Medium, grain)
    };
    struct Output {
        double wide;
        float narrow;
        HALOGEN_FIELDS(Output, wide, narrow)
    };
    struct Shear {
        HALOGEN_FN double operator()(const auto& n) const { return n(1, -1, 1).u - n(0, 0, 0).u; }
    };
    static constexpr auto stencil = halogen::box<3>(1);
    static constexpr int max_fused_steps = 0;

    int readings = 3;
    HALOGEN_PARAMETERS(Block, readings)

    double weight = 0;

    double share() const { return 1.0 / readings; }
    void prepare(const halogen::GridInfo& grid) {
        weight = share() + (grid.origin.z + grid.centre(grid.box().high).y) / 1024 / grid.dims;
    }

    Cell initial(const halogen::Site<3, Medium>& site) const {
        return {site.medium.grain + site.coordinates.z, {0.5F, -1.5F}, site.position.y == 1};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell here = n(Coord{});
        const double around = n(1, 1, 1).u + n(-1, 0, -1).u + n(0, -1, 1).u;
        const double u = weight * around * 0.75 + n.medium().grain * n.random();
        const float passed = n.inside(Coord{0, 0, 1}) ? n(0, 0, 1).pair[1] : 2.F;
        return {u, {passed, here.hot ? here.pair[0] : static_cast<float>(u)}, u > 1};
    }

    HALOGEN_FN Output output(const auto& n) const {
        return {all_of_math(n(0, 0, 0).u), all_of_math(n(0, 0, 0).pair[1])};
    }
};

namespace {

int world_rank = 0, world_size = 1;
constexpr halogen::Backend backend = halogen::Backend::cpu;

/// With the digits that give the bits back.
template <class T>
void print(const char* name, const std::vector<T>& values) {
    if (world_rank != 0) return;
    std::string line = std::string("result ") + name;
    for (const T value : values) {
        char text[32];
        std::snprintf(text, sizeof text, " %.17g", static_cast<double>(value));
        line += text;
    }
    std::puts(line.c_str());
}

template <class Model>
void print_reductions(const char* name, halogen::Simulator<Model>& sim, const auto& what) {
    print<double>(name,
                  {sim.sum(what), sim.min(what), sim.max(what), sim.norm1(what), sim.norm2(what),
                   sim.norm_max(what), static_cast<double>(sim.count(what))});
}

void small_types() {
    static_assert(std::is_same_v<Index, std::int64_t>);
    static_assert(std::is_same_v<Coord, halogen::Vec<int>>);
    static_assert(std::is_same_v<Point, halogen::Vec<double>>);
    static_assert(std::is_same_v<halogen::Simulator<Rod>::Cell, Rod::Cell>);
    static_assert(std::is_base_of_v<std::runtime_error, halogen::Error>);
    static_assert(std::is_base_of_v<halogen::Error, halogen::InputError>);
    CHECK(!std::string(HALOGEN_VERSION).empty());
    static_assert(std::is_same_v<decltype(HALOGEN_HAS_CUDA), int>);

    Coord at{1, 2};
    at[2] = 3;
    CHECK(at.x == 1 && at.y == 2 && at.z == 3 && at[1] == 2);
    CHECK(at + Coord{1, 1, 1} - Coord{2} == Coord{0, 3, 4});

    const Box box{.low = {1, 1, 1}, .high = {3, 4, 5}};
    CHECK(box.size() == Coord{2, 3, 4} && box.count() == 24 && !box.empty());
    CHECK(box.contains(box.low) && !box.contains(box.high) && Box{}.empty());

    constexpr halogen::Stencil star = halogen::star<2>(3), full = halogen::box<3>(1);
    CHECK(star.dims == 2 && star.radius == 3 && !star.diagonals && full.diagonals);
    CHECK(star.contains({0, -3}) && !star.contains({1, 1}) && full.contains({1, -1, 1}));

    const Face faces[] = {Face::x_low,  Face::x_high, Face::y_low,
                          Face::y_high, Face::z_low,  Face::z_high};
    for (int i = 1; i < 6; ++i) CHECK(faces[i] != faces[i - 1]);
    CHECK(halogen::Transport::direct != halogen::Transport::staged);

    const halogen::Table<int> listed{4, 5, 6}, copied(std::vector<int>{7});
    CHECK(listed.size() == 3 && listed[2] == 6 && listed[3] == 0 && listed[-1] == 0);
    CHECK(copied.size() == 1 && copied[0] == 7);

    const halogen::Options options;
    CHECK(options.dt == 1 && options.boundary.empty() && options.seed == 0 && options.guard);
    CHECK(options.backend == halogen::Backend::automatic && options.balance_every == 0);
    CHECK(options.transport == halogen::Transport::automatic && options.ranks == Coord{});
    CHECK(options.threads == 0 && options.depth == 0 && options.communicator == MPI_COMM_WORLD);
    CHECK(halogen::CheckpointOptions{}.keep == 2);
}

void stepping_and_events() {
    constexpr auto u = &Rod::Cell::u;
    const halogen::Options options{
        .size = {48}, .dt = 0.5, .boundary = "model", .seed = 7, .backend = backend};
    halogen::Simulator sim(Rod{.period = 2}, options);
    const halogen::Geometry& grid = sim.grid();
    CHECK(grid.dims == 1 && grid.size == Coord{48, 1, 1} && grid.box().count() == 48);
    CHECK(grid.spacing.x == 1 && grid.origin.x == 0 && grid.centre({2}).x == 2.5);
    CHECK(sim.rank() == world_rank && sim.step() == 0 && sim.value("sums") == 0);

    CHECK(!halogen::restart(sim, "rod"));
    sim.write(u, {{15}, {17}}, {3.0, -2.0});
    std::vector<Index> by_steps, by_time;
    sim.every(8, [&](auto& s) {
        by_steps.push_back(s.step());
        s.value("sums") += s.sum(u);
    });
    sim.every(Time{2.5}, [&](auto& s) { by_time.push_back(s.step()); });
    sim.every(30, [](auto& s) {
        if (s.step() == 30 && s.rank() == world_size - 1) s.stop();
    });
    sim.every(4, halogen::Probes("rod", {{15.5}, {16.5}}));
    sim.every(Time{10}, halogen::Snapshots("rod"));
    sim.every(12, halogen::Checkpoints("rod", halogen::CheckpointOptions{.keep = 1}));

    CHECK(sim.run_to(10) && sim.step() == 10 && sim.time() == 5);
    sim.set(&Rod::period, 1.5);
    sim.set_dt(0.25);
    CHECK(sim.model().period == 1.5 && sim.dt() == 0.25 && sim.model().rate == 0.25 / 1.5 / 2);
    CHECK(sim.run_to(Time{7}) && sim.step() == 18);
    CHECK(!sim.run_to(100) && sim.step() == 30);
    CHECK(sim.run_until([](auto& s) { return s.step() >= 33; }) && sim.step() == 33);
    CHECK(!sim.run_until([](auto& s) { return s.max(&Rod::Cell::u) < 0; }, 2, 7));
    CHECK(sim.step() == 40);
    print("rod.by_steps", by_steps);
    print("rod.by_time", by_time);
    print<double>("rod.clock", {sim.time(), sim.value("sums")});
    print("rod.peak", sim.read(&Rod::Cell::peak, {{14}, {18}}));
    print_reductions("rod.u", sim, u);

    // Each rank by itself, from the checkpoint of step 36.
    halogen::Options alone = options;
    alone.communicator = MPI_COMM_SELF;
    halogen::Simulator again(Rod{}, alone);
    CHECK(halogen::restart(again, "rod/checkpoint_00000036.hdf"));
    CHECK(again.rank() == 0 && again.step() == 36 && again.model().period == 1.5);
    again.run_to(40);
    CHECK(again.time() == sim.time() && again.read(u, grid.box()) == sim.read(u, grid.box()));
    print<double>("rod.restored", {again.value("sums")});
}

void cells_and_files() {
    using Cell = Block::Cell;
    const halogen::Options options{.size = {6, 5, 9},
                                   .spacing = {0.5, 1, 2},
                                   .origin = {1, -2, 0.25},
                                   .dt = 0.125,
                                   .boundary = "x=periodic,y-=mirror,y+=fixed:1,z=mirror",
                                   .seed = (std::uint64_t{5} << 40) + 3,
                                   .guard = true,
                                   .backend = backend,
                                   .threads = 2,
                                   .depth = 2,
                                   .ranks = {1, 1, world_size},
                                   .transport = halogen::Transport::staged,
                                   .balance_every = 4,
                                   .communicator = MPI_COMM_WORLD};
    halogen::set_output_buffer(std::size_t{16} << 20);
    halogen::Simulator<Block> sim(Block{.readings = 4}, options);
    halogen::load(sim, "grain", "grain.npy");
    sim.write(&Block::Medium::grain, {{0, 0, 2}, {1, 1, 4}}, {0.75, -0.5});
    const Box corner{{4, 3, 2}, {6, 4, 4}};
    sim.write({{5, 3, 2}, {6, 4, 4}}, {Cell{9, {8, 7}, true}, Cell{-6, {5, 4}, false}});
    sim.write(&Cell::hot, {{4, 3, 2}, {5, 4, 3}}, std::vector<std::uint8_t>{1});

    const std::vector<Point> points = halogen::read_points("points.csv", 3);
    CHECK(points.size() == 2 && points[1] == Point{3.75, 2.5, 17});
    sim.every(2,
              halogen::Probes("block", points, halogen::ProbeOptions{.fields = {"pair", "wide"}}));
    sim.every(4, halogen::Images("block", halogen::ImageOptions{.field = "pair",
                                                                .component = 1,
                                                                .slice = "x=2",
                                                                .colormap = "gray",
                                                                .range = "-2:6"}));
    sim.run_to(6);

    std::vector<double> cells;
    for (const Cell& cell : sim.read(corner))
        cells.insert(cells.end(), {cell.u, cell.pair[0], cell.pair[1], cell.hot ? 1. : 0.});
    print("block.cells", cells);
    print<float>("block.pair", sim.read(&Cell::pair, corner));
    print<std::uint8_t>("block.hot", sim.read(&Cell::hot, corner));
    print<double>("block.grain", sim.read(&Block::Medium::grain, corner));
    print<float>("block.narrow", sim.read(&Block::Output::narrow, corner));
    print_reductions("block.pair.reduced", sim, &Cell::pair);
    print_reductions("block.wide.reduced", sim, &Block::Output::wide);
    print_reductions("block.shear.reduced", sim, Block::Shear{});
    print<double>("host.math", {all_of_math(0.3), all_of_math(-7.25), all_of_math(0.3F)});

    halogen::Snapshots snapshots("block",
                                 halogen::SnapshotOptions{.fields = {"u", "grain", "narrow"},
                                                          .box = Box{{1, 0, 1}, {6, 5, 8}},
                                                          .stride = {2, 1, 3},
                                                          .compression = 3});
    halogen::Checkpoints checkpoints("block");
    CHECK(snapshots.last_step() == -1 && checkpoints.last_step() == -1);
    snapshots.record(sim);
    snapshots.finish(sim);
    checkpoints.record(sim);
    checkpoints.finish(sim);
    CHECK(snapshots.last_step() == 6 && checkpoints.last_step() == 6);

    halogen::Options even = options;
    even.balance_every = 0;
    halogen::Simulator first(Block{}, even), second(Block{}, even);
    CHECK(halogen::restart(first, "block") && first.model().readings == 4);
    second.copy(&Block::Medium::grain, first, &Cell::u);
    halogen::load(second, "u", "block/checkpoint_00000006.hdf:grain");
    second.copy(&Cell::pair, first, &Cell::pair);
    second.run_to(3);
    print_reductions("second.u", second, &Cell::u);
    print_reductions("second.pair", second, &Cell::pair);
}

void errors() {
    CHECK(throws<halogen::InputError>([] {
        const halogen::Simulator sim(Rod{}, {.size = {48}, .boundary = "?", .backend = backend});
    }));
    for (const bool guard : {true, false}) {
        halogen::Simulator sim(
            Rod{},
            {.size = {8}, .guard = guard, .backend = backend, .communicator = MPI_COMM_SELF});
        CHECK(throws<halogen::InputError>([&] { halogen::load(sim, "u", "missing.npy"); }));
        sim.write(&Rod::Cell::u, {{3}, {4}}, {std::numeric_limits<double>::infinity()});
        CHECK(throws<halogen::Error>([&] { sim.run_to(1024); }) == guard);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    const halogen::Environment mpi(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    small_types();
    stepping_and_events();
    cells_and_files();
    errors();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
