#pragma once

#include <halogen/core/text.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/restart/found_checkpoint.hpp>
#include <halogen/simulators/loop/simulation.hpp>

#include "folder_suite.hpp"

class RestartSuite : public TestSuite {
public:
    void test_three_chained_restarts_on_other_rank_counts() {
        const std::array<Index, 4> ends{3, 8, 13, 18};
        for (int leg = 0; leg < 4; ++leg) {
            output_switches() = {.slab_bytes = leg == 2 ? 100U : 1U << 20,
                                 .through_rank_0 = leg == 1};
            on_ranks(1 + (leg + 2) % world().size(), [&](MPI_Comm ranks) {
                // Only the size is the same: all else has to come from the file.
                const auto run =
                    leg == 0 ? pond(pond_options(ranks))
                             : pond({.size = {19, 13}, .threads = 1, .communicator = ranks}, false);
                Simulation& simulation = run->simulation();
                if (leg > 0)
                    restore_checkpoint(simulation, *find(folder, simulation.communicator()));
                if (leg == 0) simulation.history().notes["command"] = "pond --size 19x13";
                run->every(ends[leg], Checkpoints(folder));
                run->run_to(ends[leg]);
                TS_ASSERT(all_fields_of(simulation) == undisturbed_pond(ends[leg]));
                TS_ASSERT_EQUALS(simulation.history().notes["command"], "pond --size 19x13");
            });
        }
        TS_ASSERT_EQUALS(listing(), "checkpoint_00000013.hdf checkpoint_00000018.hdf");
    }

    void test_restarts_with_idle_ranks_and_with_balancing() {
        // One row of two cells has work for two ranks at most.
        for (const Coord size : {Coord{2, 1}, Coord{19, 13}}) {
            Options options = pond_options(MPI_COMM_SELF);
            options.size = size;
            const auto undisturbed = pond(options);
            options.communicator = MPI_COMM_WORLD;
            options.balance_every = 2;
            const fs::path place = folder / size_text(size, 2);
            for (const Index end : {5, 12, 21}) {
                const auto run = pond(options, end == 5);
                if (end > 5) restore_checkpoint(run->simulation(), *find(place));
                run->every(3, Snapshots(place));
                run->every(end, Checkpoints(place));
                run->run_to(end);
                undisturbed->run_to(end);
                TS_ASSERT(all_fields_of(run->simulation()) ==
                          all_fields_of(undisturbed->simulation()));
            }
        }
    }

    void test_record_come_back_and_may_be_changed_first() {
        save_pond(2, 2);
        {
            FoundCheckpoint found = *find(folder);
            RunRecord& record = found.header.record;
            TS_ASSERT_EQUALS(record.geometry.size, (Coord{19, 13, 1}));
            record.clock = {0.03, 2, record.time()};
            record.values["best so far"] = -2.5;
            const auto run = pond(pond_options());
            restore_checkpoint(run->simulation(), found);
            run->every(5, Checkpoints(folder));
            run->run_to(5);
        }
        const auto run = pond({.size = {19, 13}, .threads = 1}, false);
        auto& values = run->simulation().values();
        const double &best = values["best so far"], &unsaved = values["unsaved"] = 7;
        ASSERT_REFUSED(InputError, restart(run->simulation(), checkpoint(5)), "rain = 0.1");
        TS_ASSERT_EQUALS(unsaved, 7);
        restore_checkpoint(run->simulation(), *find(checkpoint(5)));
        TS_ASSERT_EQUALS(best, -2.5);
        TS_ASSERT_EQUALS(unsaved, 0);
        const RunRecord record = run->simulation().record();
        TS_ASSERT_EQUALS(record.time(), 2 * 0.1 + 3 * 0.03);
        TS_ASSERT_EQUALS(record.values.at("best so far"), -2.5);
        TS_ASSERT_EQUALS(record.geometry.origin, (Point{-1, 2}));
        TS_ASSERT_EQUALS(record.parameters.at(2).value.text(), "true");
    }

    void test_falls_back_past_damage_and_says_so() {
        save_pond(2, 8, 4);
        on_rank_0([&] {
            put(checkpoint(8), "");
            fs::resize_file(checkpoint(6), fs::file_size(checkpoint(6)) - 1);
            flip_a_cell(checkpoint(4));
        });
        TS_ASSERT_EQUALS(find(folder)->header.record.step, 2);
        on_rank_0([&] {
            TS_ASSERT_EQUALS(skipped_.size(), 3);
            TS_ASSERT(skipped_.at(0).ends_with("00000008.hdf: the file is empty"));
            TS_ASSERT(skipped_.at(1).find("00000006.hdf: cannot open it as HDF5: truncated") !=
                      std::string::npos);
            TS_ASSERT(skipped_.at(2).ends_with(
                "00000004.hdf: the field 'height' does not match its checksum"));
        });
        ASSERT_REFUSED(InputError, find(checkpoint(4)), "'height' does not match");
        on_rank_0([&] { fs::remove(checkpoint(2)); });
        ASSERT_REFUSED(InputError, find(folder), "no checkpoint in");
    }

    void test_starts_afresh_only_without_any_checkpoint() {
        const auto run = pond(pond_options());
        on_rank_0([&] { put(folder / "checkpoint_notes.hdf", "mine"); });
        TS_ASSERT(!restart(run->simulation(), folder));
        TS_ASSERT(!restart(run->simulation(), folder / "not" / "yet"));
        ASSERT_REFUSED(InputError, restart(run->simulation(), checkpoint(5)), "No such file");
    }

    void test_refuses_what_is_not_this_models_by_name() {
        save_pond(1, 2);
        const auto other = ramp(2, {.size = {19, 13}, .threads = 1});
        ASSERT_REFUSED(InputError, restart(other->simulation(), folder),
                       "the model Pond, not of Ramp");
        const auto run = pond({.size = {13, 19}, .threads = 1});
        ASSERT_REFUSED(InputError, restart(run->simulation(), folder),
                       "19x13, but this one is 13x19");
        TS_ASSERT_EQUALS(run->simulation().step(), 0);
        run->every(1, Snapshots(folder));
        run->run_to(1);
        ASSERT_REFUSED(InputError, restart(run->simulation(), snapshot(1)), "is a snapshot");

        FoundCheckpoint changed = *find(folder);
        changed.header.fields[0].type = ScalarType::f32;
        ASSERT_REFUSED(InputError, restore_checkpoint(pond(pond_options())->simulation(), changed),
                       "holds height (float32)");
        on_rank_0([&] {
            const h5::Lock lock;
            const h5::Handle file(H5Fopen(checkpoint(2).c_str(), H5F_ACC_RDWR, H5P_DEFAULT),
                                  "open");
            h5::write_number(file, "format_version", 99);
        });
        ASSERT_REFUSED(InputError, find(folder), "format version 99");
    }

    void test_prunes_only_its_own_older_files() {
        const auto run = pond(pond_options());
        on_rank_0([&] {
            put(folder / ".halogen-0123456789abcdef-checkpoint_00000009.hdf.part", "half");
        });
        run->every(2, Checkpoints(folder, {.keep = 3}));
        run->run_to(2);
        on_rank_0([&] {
            put(checkpoint(1), "someone's");
            fs::copy_file(checkpoint(2), folder / "checkpoint_00000002.hdf.saved");
        });
        run->run_to(10);
        TS_ASSERT(!has_temporaries());
        TS_ASSERT_EQUALS(listing(),
                         "checkpoint_00000001.hdf checkpoint_00000002.hdf.saved "
                         "checkpoint_00000006.hdf checkpoint_00000008.hdf checkpoint_00000010.hdf");
        ASSERT_REFUSED(InputError, start(Checkpoints(folder, {0}), run->simulation()),
                       "at least 1");
    }

    void test_a_damaged_newer_file_never_displaces_a_good_one() {
        save_pond(4, 12, 3);
        on_rank_0([&] {
            flip_a_cell(checkpoint(8));
            flip_a_cell(checkpoint(12));
        });
        const auto run = pond(pond_options());
        restart(run->simulation(), folder);
        run->every(9, Checkpoints(folder));
        run->run_to(9);
        TS_ASSERT_EQUALS(listing(), "checkpoint_00000004.hdf checkpoint_00000009.hdf earlier_1");
        run->run_to(18);
        TS_ASSERT_EQUALS(listing(), "checkpoint_00000009.hdf checkpoint_00000018.hdf earlier_1");
    }

    void test_the_folder_follows_a_restart_from_an_older_file() {
        save_pond(4, 12, 3);
        const std::string last = contents(checkpoint(12));
        const auto run = pond(pond_options());
        restart(run->simulation(), checkpoint(4));
        run->every(8, Checkpoints(folder));
        run->run_to(7);
        TS_ASSERT_EQUALS(find(folder)->path, checkpoint(12).string());
        run->run_to(9);
        TS_ASSERT_EQUALS(find(folder)->path, checkpoint(8).string());
        // A second writer in the folder takes nothing of the first's for left behind.
        Checkpoints once(folder, {3});
        once.record(run->simulation());
        once.finish(run->simulation());
        const std::string aside = "earlier_1/checkpoint_00000012.hdf";
        TS_ASSERT_EQUALS(listing(),
                         "checkpoint_00000004.hdf checkpoint_00000008.hdf checkpoint_00000009.hdf "
                         "earlier_1");
        TS_ASSERT(contents(folder / aside) == last);
        TS_ASSERT_EQUALS(find(folder / aside)->header.record.step, 12);
    }

    void test_another_runs_folder_is_refused_untouched() {
        const fs::path elsewhere = folder / "elsewhere";
        {
            const auto run = pond(pond_options());
            run->every(2, Snapshots(folder));
            run->every(2, Checkpoints(folder));
            run->run_to(2);
            const auto other = pond(pond_options());
            other->every(1, Checkpoints(elsewhere));
            other->run_to(1);
        }
        const std::string before = contents(checkpoint(2)) + contents(snapshot(0));
        for (const bool restarted : {false, true}) {
            {
                const auto run = pond(pond_options());
                if (restarted) restart(run->simulation(), elsewhere);
                run->every(2, Snapshots(folder));
                run->every(2, Checkpoints(folder));
                ASSERT_REFUSED(InputError, run->run_to(4),
                               "00000002.hdf is another run's checkpoint");
            }
            TS_ASSERT(contents(checkpoint(2)) + contents(snapshot(0)) == before);
        }
    }

    void test_state_that_fails_the_guard_is_not_saved() {
        const auto run = pond(pond_options());
        Simulation& simulation = run->simulation();
        const double bad = std::numeric_limits<double>::quiet_NaN();
        simulation.fields().begin_write(0);
        if (world().rank() == 0)
            simulation.fields().write(0, cell_box(simulation.fields().owned().low), &bad);
        ASSERT_REFUSED(Error, Checkpoints(folder).record(simulation), "height");
        TS_ASSERT_EQUALS(listing(), "");
    }

    void test_the_version_1_fixture_restarts() {
        const auto run = pond({.size = {19, 13}, .threads = 1}, false);
        TS_ASSERT(restart(run->simulation(), HALOGEN_IO_FIXTURE));
        TS_ASSERT_EQUALS(run->simulation().step(), 5);
        run->run_to(11);
        TS_ASSERT(all_fields_of(run->simulation()) == undisturbed_pond(11));
    }

private:
    std::optional<FoundCheckpoint> find(const fs::path& place) { return find(place, world()); }
    std::optional<FoundCheckpoint> find(const fs::path& place, const Communicator& ranks) {
        skipped_.clear();
        return find_checkpoint(ranks, place, "Pond",
                               [&](const std::string& note) { skipped_.push_back(note); });
    }

    static void flip_a_cell(const fs::path& path) {
        std::string bytes = contents(path);
        const h5::Lock lock;
        bytes.at(H5Dget_offset(h5::open_dataset(h5::open_file(path), "height")) + 800) ^= 1;
        put(path, bytes);
    }

    Names skipped_;
};
