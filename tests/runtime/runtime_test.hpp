#pragma once

// Models from two shared objects, in a program that has its own copy of Halogen too.

#include <atomic>
#include <chrono>
#include <filesystem>
#include <thread>

#include <cxxtest/TestSuite.h>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/storage/device/device.hpp>

#include "runtime/plugin.hpp"

namespace test {

/// Both write in turns, with several files of each on their way at once.
inline void expect_both_to_write(bool on_gpu) {
    using namespace halogen::detail;
    namespace fs = std::filesystem;
    constexpr int steps = 20;
    const Communicator world(MPI_COMM_WORLD);
    const fs::path folder =
        fs::temp_directory_path() / ("halogen-" + world.broadcast(unique_token()));
    {
        const std::array runs{open_plugin(PLUGIN_1).start(folder / "1", on_gpu),
                              open_plugin(PLUGIN_2).start(folder / "2", on_gpu)};
        TS_ASSERT_EQUALS(runs[0]->host_pool(), runs[1]->host_pool());
        for (int step = 0; step < steps; ++step)
            for (const auto& run : runs) run->step();
        for (const auto& run : runs) TS_ASSERT_EQUALS(run->finish(), 1000 * steps);
    }
    for (const int rate : {1, 2}) {
        for (int step = 1; step <= steps; ++step) {
            const StoredFile file(folder / std::to_string(rate) /
                                  file_name(FileKind::snapshot, step));
            std::vector<double> cells(1000);
            file.read(0, {{}, {1000, 1, 1}}, cells.data());
            TS_ASSERT(cells == std::vector<double>(1000, step * rate));
        }
    }
    world.barrier();
    if (world.rank() == 0) fs::remove_all(folder);
}

}  // namespace test

class RuntimeTest : public CxxTest::TestSuite {
public:
    void test_all_copies_find_one_runtime() {
        test::Plugin &one = test::open_plugin(PLUGIN_1), &two = test::open_plugin(PLUGIN_2);
        TS_ASSERT_DIFFERS(one.own_static(), two.own_static());
        const void* own = &halogen::detail::Runtime::instance();
        TS_ASSERT_EQUALS(one.runtime(), own);
        TS_ASSERT_EQUALS(two.runtime(), own);
        TS_ASSERT(one.writer_thread() == two.writer_thread());
    }

    void test_one_lock_guards_hdf5() {
        test::Plugin& two = test::open_plugin(PLUGIN_2);
        std::shared_ptr<void> held = test::open_plugin(PLUGIN_1).lock_hdf5();
        std::atomic<bool> entered = false;
        std::thread other([&] { entered = two.lock_hdf5() != nullptr; });
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        TS_ASSERT(!entered);
        held.reset();
        other.join();
        TS_ASSERT(entered);
    }

    void test_both_write_at_once() { test::expect_both_to_write(false); }
};

class RuntimeGpuTest : public CxxTest::TestSuite {
public:
    void test_both_write_at_once() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        test::expect_both_to_write(true);
    }
};
