#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/recorders/probes.hpp>

#include "folder_suite.hpp"

class FailureSuite : public TestSuite {
public:
    void test_a_limit_on_file_size_fails_all_ranks_and_spares_earlier_checkpoints() {
        save_pond(2, 2, 1);
        for (const bool through_rank_0 : {false, true}) {
            output_switches().through_rank_0 = through_rank_0;
            const auto run = pond(pond_options());
            restart(run->simulation(), folder);
            run->every(1, Checkpoints(folder, {.keep = 1}));
            rlimit usual{};
            getrlimit(RLIMIT_FSIZE, &usual);
            const rlimit low{8192, usual.rlim_max};
            setrlimit(RLIMIT_FSIZE, &low);
            std::string message;
            try {
                run->run_to(50);
            } catch (const Error& error) {
                message = error.what();
            }
            setrlimit(RLIMIT_FSIZE, &usual);
            TSM_ASSERT(message, message.find("checkpoint_00000003.hdf") != std::string::npos);
            TSM_ASSERT(message, message.find("File too large") != std::string::npos);
            TS_ASSERT_LESS_THAN(run->simulation().step(), 10);
        }
        TS_ASSERT_EQUALS(listing(), "checkpoint_00000002.hdf");
        TS_ASSERT(!has_temporaries());
        TS_ASSERT(restart(pond(pond_options())->simulation(), folder));
    }

    /// Otherwise a restart would leave a hole where the failed file belongs.
    void test_no_checkpoint_follows_output_that_failed() {
        for (const fs::path& blocked : {snapshot(2), folder / "probes.hdf"}) {
            on_rank_0([&] { fs::create_directory(blocked); });
            {
                const auto run = pond(pond_options());
                run->every(1, Probes(folder, {{0, 3}}));
                run->every(2, Snapshots(folder));
                run->every(2, Checkpoints(folder));
                ASSERT_REFUSED(Error, run->run_to(4), "Is a directory");
            }
            TS_ASSERT_EQUALS(listing().find("checkpoint"), std::string::npos);
            TS_ASSERT(!has_temporaries());
            on_rank_0([&] {
                fs::remove_all(folder);
                fs::create_directory(folder);
            });
        }
    }

    void test_a_folder_that_cannot_be_made_is_named() {
        on_rank_0([&] { put(folder / "file", "text"); });
        ASSERT_REFUSED(InputError, OutputFolder(world(), folder / "file" / "out"),
                       "file/out': Not a directory");
        ASSERT_REFUSED(InputError, OutputFolder(world(), ""), "output folder ''");
    }

    void test_one_job_shares_the_lock_until_its_last_hold_ends() {
        {
            std::optional<OutputFolder> first(std::in_place, world(), folder);
            const OutputFolder second(world().split(0, -world().rank()), folder / "." / "");
            first.reset();
            on_rank_0([&] { TS_ASSERT(is_locked()); });
        }
        on_rank_0([&] { TS_ASSERT(!is_locked()); });
    }

    void test_a_recorder_fails_once_its_folder_has_been_replaced() {
        const auto run = pond(pond_options()), next = pond(pond_options());
        run->every(1, Checkpoints(folder));
        run->run_to(1);
        on_rank_0([&] { fs::remove_all(folder); });
        next->every(5, Checkpoints(folder));
        next->run_to(5);
        ASSERT_REFUSED(Error, Snapshots(folder).record(run->simulation()), "has lost its output");
        ASSERT_REFUSED(Error, run->run_to(2), "has lost its output folder");
        TS_ASSERT_EQUALS(listing(), "checkpoint_00000005.hdf");
    }

private:
    bool is_locked() const {
        const int descriptor = open((folder / ".halogen.lock").c_str(), O_RDWR);
        struct flock lock{};
        lock.l_type = F_WRLCK;
        const bool locked = fcntl(descriptor, F_OFD_SETLK, &lock) != 0 && errno == EAGAIN;
        close(descriptor);
        return locked;
    }
};
