#pragma once

#include <halogen/io/recorders/images.hpp>
#include <halogen/io/recorders/probes.hpp>

#include "folder_suite.hpp"

/// Several recorders or simulators on one folder.
class SharingSuite : public TestSuite {
public:
    void test_two_scheduled_recorders_may_not_write_one_name() {
        const auto run = pond(pond_options());
        run->every(2, Snapshots(folder, {.fields = {"height"}}));
        run->every(3, Snapshots(folder, {.fields = {"drift"}}));
        ASSERT_REFUSED(InputError, run->run_to(6), "two recorders with different options write");

        const auto other = pond(pond_options());
        other->every(2, Images(folder / "b", {.field = "drift", .component = 0}));
        other->every(2, Images(folder / "b", {.field = "drift", .component = 1}));
        ASSERT_REFUSED(InputError, other->run_to(2), "drift_00000000.png: give each its own");
    }

    void test_recorders_that_agree_or_take_turns_share_one_series() {
        const auto run = pond(pond_options());
        run->every(2, Snapshots(folder));
        run->every(4, Snapshots(folder, {.compression = 1}));
        run->every(4, Images(folder));
        run->every(4, Images(folder, {.field = "slope"}));
        run->run_to(3);
        Snapshots by_hand(folder, {.fields = {"speed"}});
        by_hand.record(run->simulation());
        run->run_to(4);
        TS_ASSERT_EQUALS(steps_in_series(), "0 2 3 4");
        TS_ASSERT_EQUALS(listing().find("earlier"), std::string::npos);
    }

    void test_a_recorder_by_hand_keeps_the_file_that_it_replaces() {
        const auto run = pond(pond_options());
        run->every(2, Snapshots(folder, {.fields = {"height"}}));
        run->run_to(2);
        snapshot_now(*run, {.fields = {"speed"}});
        TS_ASSERT_EQUALS(StoredFile(snapshot(2)).header().fields.at(0).name, "speed");
        const StoredFile replaced(folder / "earlier_1" / snapshot(2).filename());
        TS_ASSERT_EQUALS(replaced.header().fields.at(0).name, "height");
    }

    void test_recorders_one_after_another_keep_the_files_of_a_restarted_run() {
        save_pond(2, 2);
        const auto run = pond(pond_options());
        restart(run->simulation(), folder);
        for (const Index step : {3, 4, 5}) {
            run->run_to(step);
            snapshot_now(*run);
        }
        TS_ASSERT_EQUALS(steps_in_series(), "3 4 5");
        TS_ASSERT_EQUALS(listing().find("earlier"), std::string::npos);
    }

    void test_the_larger_keep_holds() {
        const auto run = pond(pond_options());
        run->every(1, Checkpoints(folder, {.keep = 1}));
        run->every(2, Checkpoints(folder, {.keep = 3}));
        run->run_to(4);
        TS_ASSERT_EQUALS(listing(),
                         "checkpoint_00000002.hdf checkpoint_00000003.hdf checkpoint_00000004.hdf");
    }

    void test_two_simulators_with_different_kinds_of_file() {
        for (const Index last : {2, 4}) {
            const auto saved = pond(pond_options()), fresh = pond(pond_options());
            fresh->every(4, Images(folder));
            fresh->run_to(2 * last);
            restart(saved->simulation(), folder);
            saved->every(2, Snapshots(folder));
            saved->every(2, Checkpoints(folder, {.keep = 1}));
            saved->run_to(last);
        }
        TS_ASSERT_EQUALS(
            listing(),
            "checkpoint_00000004.hdf earlier_1 height_00000000.png "
            "height_00000004.png height_00000008.png snapshot.hdf.series snapshot_00000000.hdf "
            "snapshot_00000002.hdf snapshot_00000004.hdf");
    }

    void test_a_later_simulator_succeeds_the_one_whose_names_it_takes() {
        {
            const auto first = pond(pond_options());
            first->every(2, Snapshots(folder));
            first->every(1, Probes(folder, {{0, 3}}));
            first->run_to(4);
        }
        const auto second = pond(pond_options(), false), third = ramp(1, {.size = {9}});
        second->every(3, Snapshots(folder));
        second->run_to(3);
        TS_ASSERT_EQUALS(
            listing(), "earlier_1 snapshot.hdf.series snapshot_00000000.hdf snapshot_00000003.hdf");
        TS_ASSERT(fs::exists(folder / "earlier_1" / "probes.hdf"));

        snapshot_now(*third);
        ASSERT_REFUSED(InputError, second->run_to(6), "two simulators cannot both write");
        TS_ASSERT_EQUALS(steps_in_series(), "0");
    }

    void test_no_simulator_takes_what_another_ones_checkpoint_needs() {
        const auto first = pond(pond_options()), second = pond(pond_options());
        Checkpoints late(folder);
        static_cast<Recorder&>(late).start(second->simulation());
        first->every(2, Snapshots(folder));
        first->every(2, Checkpoints(folder));
        first->run_to(2);
        const std::string before = listing();
        ASSERT_REFUSED(InputError, late.record(second->simulation()), "another run's checkpoint");
        ASSERT_REFUSED(InputError, snapshot_now(*second), "another run's checkpoint");
        TS_ASSERT_EQUALS(listing(), before);
    }

    /// No flag says that the second differs from the first.
    void test_branches_of_a_program_of_ones_own_do_not_mix() {
        const auto leg = [&](const fs::path& from, const char* weight, Index every, Index last) {
            const auto run = pond(pond_options());
            restart(run->simulation(), from);
            run->simulation().change_model(
                [&](auto& model) { model.set_parameter("weight", weight); });
            run->every(every, Snapshots(folder));
            run->every(4, Checkpoints(folder, {.keep = 9}));
            run->run_to(last);
        };
        leg(folder, "3", 2, 8);
        leg(checkpoint(4), "4", 5, 7);
        TS_ASSERT_EQUALS(steps_in_series(), "0 2 4 5");
        leg(folder / "earlier_1" / checkpoint(8).filename(), "3", 2, 10);
        TS_ASSERT_EQUALS(steps_in_series(), "10");
        TS_ASSERT_EQUALS(list_files(folder, FileKind::snapshot).size(), 1);
        TS_ASSERT_EQUALS(list_files(folder / "earlier_2", FileKind::snapshot).size(), 4);
    }

private:
    void snapshot_now(io_test::Run& run, const SnapshotOptions& options = {}) const {
        Snapshots snapshots(folder, options);
        snapshots.record(run.simulation());
        snapshots.finish(run.simulation());
    }

    /// Collective.
    std::string steps_in_series() const {
        const std::string text = contents(folder / "snapshot.hdf.series");
        world().barrier();
        std::string steps;
        for (auto at = text.find('_'); at != std::string::npos; at = text.find('_', at + 1))
            steps += (steps.empty() ? "" : " ") + std::to_string(std::stoi(text.substr(at + 1)));
        return steps;
    }
};
