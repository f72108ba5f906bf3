#pragma once

#include <random>

#include "folder_suite.hpp"

class SnapshotSuite : public TestSuite {
public:
    void test_holds_cell_and_output_fields_from_step_0() {
        const auto run = pond(pond_options());
        run->simulation().history().notes["command"] =
            "pond --rain \"0.1\"\n" + std::string(100'000, 'x');
        run->every(3, Snapshots(folder));
        run->run_to(7);
        TS_ASSERT_EQUALS(listing(),
                         "snapshot.hdf.series snapshot_00000000.hdf snapshot_00000003.hdf "
                         "snapshot_00000006.hdf");
        const StoredFile file(snapshot(3));
        const FileHeader& header = file.header();
        TS_ASSERT_EQUALS(header.model, "Pond");
        TS_ASSERT_EQUALS(header.record.time(), 3 * 0.1);
        TS_ASSERT_EQUALS(header.provenance.ranks, world().size());
        TS_ASSERT(header.notes == run->simulation().history().notes);
        const auto expected = undisturbed_pond(3);
        Names names;
        for (int i = 0; i < std::ssize(header.fields); ++i) {
            const int own =
                run->simulation().fields().schema().find(names.emplace_back(header.fields[i].name));
            TS_ASSERT(header.fields[i].type ==
                      run->simulation().fields().schema().fields[own].type);
            TS_ASSERT(stored_field(file, i) == expected[own]);
            TS_ASSERT(file.verifies(i));
        }
        TS_ASSERT_EQUALS(names, (Names{"height", "drift", "drops", "wet", "slope"}));
    }

    /// Small slabs give the ranks unequal numbers of rounds, and thin boxes leave some with none.
    void test_any_selection_by_any_way_of_writing() {
        std::mt19937 random(5);
        const auto below = [&](int n) { return static_cast<int>(random() % n); };
        const Coord size{13, 9, 7};
        const auto run = ramp(3, {.size = size, .threads = 1});
        for (int trial = 0; trial < 18; ++trial) {
            SnapshotOptions options{.fields = {"value", "pair"}, .box = Box{}};
            for (int axis = 0; axis < 3; ++axis) {
                const int low = trial < 3 ? 0 : below(size[axis]);
                const int high = trial < 3 ? size[axis] : low + 1 + below(size[axis] - low);
                options.box = with_range(*options.box, axis, low, high);
                options.stride[axis] = trial < 3 ? 1 : 1 + below(3);
            }
            output_switches().through_rank_0 = trial % 3 == 1;
            options.compression = trial % 3 == 2 ? 4 : 0;
            output_switches().slab_bytes = trial < 3 ? 400 : 1 + below(200);
            set_output_buffer(trial % 2 == 0 ? 0 : 300);
            Snapshots snapshots(folder, options);
            snapshots.record(run->simulation());
            snapshots.finish(run->simulation());
            assert_ramp(snapshot(0), *options.box, options.stride);
            world().barrier();
        }
    }

    /// Slabs of a few rows, of one plane and of several; fewer rows than ranks; ranks left out.
    void test_ranks_that_share_rows() {
        const Coord size{13, 9, 7};
        const int ranks = world().size(), half = std::max(ranks / 2, 1);
        for (const Coord layout :
             {Coord{ranks, 1, 1}, Coord{half, ranks / half, 1}, Coord{half, 1, ranks / half}}) {
            const auto run = ramp(3, {.size = size, .threads = 1, .ranks = layout});
            for (const std::size_t slab_bytes : {208, 700, 1900, 1 << 20})
                for (const Box box : {Box{{}, size}, Box{{4, 2, 0}, {12, 3, 2}}}) {
                    output_switches().slab_bytes = slab_bytes;
                    const Coord stride{slab_bytes == 700 ? 2 : 1, 1, 1};
                    Snapshots snapshots(
                        folder, {.fields = {"value", "pair"}, .box = box, .stride = stride});
                    snapshots.record(run->simulation());
                    snapshots.finish(run->simulation());
                    assert_ramp(snapshot(0), box, stride);
                    world().barrier();
                }
        }
    }

    void test_values_are_those_of_their_step_though_the_run_goes_on() {
        const auto run = ramp(3, {.size = {16, 12, 10}, .threads = 1});
        run->every(1, Snapshots(folder, {.fields = {"value"}}));
        run->run_to(8);
        for (int step = 0; step <= 8; ++step)
            assert_ramp(snapshot(step), run->simulation().geometry().box(), {1, 1, 1});
    }

    void test_the_buffer_bounds_the_memory_that_output_takes() {
        constexpr std::size_t buffer = 64 << 10;
        set_output_buffer(buffer);
        const auto run = ramp(3, {.size = {64, 64, 24}, .threads = 1});
        Snapshots snapshots(folder);
        const auto in_use = [&] {
            return run->simulation().fields().staging()->statistics().in_use;
        };
        const std::size_t halos = in_use();  // A GPU stages them in the same pool.
        for (int step = 1; step <= 2; ++step) {
            run->run_to(step);
            snapshots.record(run->simulation());
            TS_ASSERT_LESS_THAN_EQUALS(in_use(), halos + buffer + 4096);
        }
        snapshots.finish(run->simulation());
        assert_ramp(snapshot(2), run->simulation().geometry().box(), {1, 1, 1});
    }

    void test_a_medium_on_request_and_a_step_twice() {
        const auto run = pond(pond_options());
        Snapshots snapshots(folder, {.fields = {"speed", "speed"}});
        TS_ASSERT_EQUALS(snapshots.last_step(), -1);
        run->run_to(2);
        snapshots.record(run->simulation());
        snapshots.record(run->simulation());
        snapshots.finish(run->simulation());
        TS_ASSERT_EQUALS(snapshots.last_step(), 2);
        TS_ASSERT_EQUALS(listing(), "snapshot.hdf.series snapshot_00000002.hdf");
        const StoredFile file(snapshot(2));
        TS_ASSERT_EQUALS(file.header().fields.size(), 1);
        TS_ASSERT(
            stored_field(file, 0) ==
            whole_field(run->simulation(), run->simulation().fields().schema().find("speed")));
    }

    void test_bad_options_are_named_and_write_nothing() {
        const auto run = pond(pond_options());
        const auto start = [&](const SnapshotOptions& options) {
            ::start(Snapshots(folder, options), run->simulation());
        };
        ASSERT_REFUSED(InputError, start({.fields = {"depth"}}), "no field 'depth'");
        ASSERT_REFUSED(InputError, start({.box = Box{{0, 0}, {20, 1}}}), "not inside");
        ASSERT_REFUSED(InputError, start({.box = Box{{3, 3}, {3, 5}}}), "no cells");
        ASSERT_REFUSED(InputError, start({.stride = {2, -1}}), "stride in y");
        ASSERT_REFUSED(InputError, start({.compression = 10}), "compression");
        TS_ASSERT_EQUALS(listing(), "");
    }

    void test_simulators_on_overlapping_communicators() {
        MPI_Comm reversed = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, 0, -world().rank(), &reversed);
        const std::array communicators{MPI_COMM_WORLD, reversed, MPI_COMM_SELF};
        const Names folders{"a", "b", "own" + std::to_string(world().rank())};
        std::vector<std::unique_ptr<io_test::Run>> runs;
        std::vector<Snapshots> snapshots;
        for (int i = 0; i < 3; ++i) {
            runs.push_back(
                ramp(3, {.size = {9, 8, 7}, .threads = 1, .communicator = communicators[i]}));
            snapshots.emplace_back(folder / folders[i]);
        }
        for (int step = 1; step <= 3; ++step) {
            for (int i = 0; i < 3; ++i) {
                runs[i]->run_to(step);
                snapshots[i].record(runs[i]->simulation());
            }
        }
        for (int i = 0; i < 3; ++i) {
            snapshots[i].finish(runs[i]->simulation());
            assert_ramp(folder / folders[i] / snapshot(3).filename(), {{}, {9, 8, 7}}, {1, 1, 1});
        }
        MPI_Comm_free(&reversed);
    }

    /// Opening a file makes a communicator too, and Open MPI serves the older one's call first.
    void test_a_new_simulator_while_other_ranks_wait_for_the_disk() {
        set_output_buffer(world().rank() == 0 ? 0 : 512);
        const auto run = ramp(3, {.size = {9, 8, 7}, .threads = 1});
        Snapshots snapshots(folder, {.fields = {"value"}});
        for (int step = 1; step <= 3; ++step) {
            run->run_to(step);
            snapshots.record(run->simulation());
            const auto inner = ramp(2, {.size = {4, 4}, .threads = 1});
        }
        snapshots.finish(run->simulation());
        assert_ramp(snapshot(3), {{}, {9, 8, 7}}, {1, 1, 1});
    }

    void test_the_series_goes_on_after_a_restart() {
        on_rank_0([&] { put(snapshot(1), "not ours"); });
        {
            const auto run = pond(pond_options());
            run->every(2, Snapshots(folder));
            run->every(5, Checkpoints(folder));
            run->run_to(8);
        }
        const auto run = pond(pond_options());
        restart(run->simulation(), folder);
        run->every(7, Snapshots(folder));
        run->run_to(7);
        TS_ASSERT_EQUALS(contents(folder / "snapshot.hdf.series"), R"({
  "file-series-version": "1.0",
  "files": [
    {"name": "snapshot_00000000.hdf", "time": 0},
    {"name": "snapshot_00000002.hdf", "time": 0.2},
    {"name": "snapshot_00000004.hdf", "time": 0.4},
    {"name": "snapshot_00000007.hdf", "time": 0.7000000000000001}
  ]
}
)");
    }

private:
    static void assert_ramp(const fs::path& path, const Box& box, Coord stride) {
        const StoredFile file(path);
        std::vector<double> expected;
        for_each_cell(box, [&](Coord p) {
            const Coord at = p - box.low;
            if (at.x % stride.x == 0 && at.y % stride.y == 0 && at.z % stride.z == 0)
                expected.push_back(p.x + 100 * p.y + 10000 * p.z +
                                   1e6 * static_cast<double>(file.header().record.step));
        });
        const auto bytes = std::as_bytes(std::span(expected));
        TS_ASSERT(stored_field(file, file.find("value")) == Bytes(bytes.begin(), bytes.end()));
        for (int i = 0; i < std::ssize(file.header().fields); ++i) TS_ASSERT(file.verifies(i));
    }
};

class LargeFileSuite : public TestSuite {
public:
    void test_over_2_gib_on_each_rank() {
        const Coord size{1024, 1024, 260 * world().size()};
        const Coord last = size - Coord{1, 1, 1};
        const double expected = last.x + 100.0 * last.y + 10000.0 * last.z + 1e6;
        output_switches().slab_bytes = std::size_t{8} << 30;
        set_output_buffer(std::size_t{4} << 30);
        {
            const auto run = ramp(3, {.size = size});
            run->every(1, Checkpoints(folder));
            run->run_to(1);
        }
        output_switches() = {};
        const auto run = ramp(3, {.size = size});
        TS_ASSERT(restart(run->simulation(), folder));
        if (!run->simulation().fields().owned().contains(last)) return;
        double value = 0;
        run->simulation().fields().read(0, cell_box(last), {1, 1, 1}, &value).wait();
        TS_ASSERT_EQUALS(value, expected);
    }
};
