#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include <unistd.h>

#include <halogen/storage/memory/host_memory.hpp>

#include "helpers.hpp"

class HostMemoryTest : public CxxTest::TestSuite {
    /// The limit where /proc/self/cgroup holds `groups`, and /sys/fs/cgroup the files.
    static Index limit(const char* groups, const std::map<std::string, std::string>& files) {
        namespace fs = std::filesystem;
        std::string root = fs::temp_directory_path() / "halogen-XXXXXX";
        TS_ASSERT(mkdtemp(root.data()) != nullptr);
        const auto write = [&](const fs::path& path, const std::string& text) {
            fs::create_directories((root / path).parent_path());
            std::ofstream(root / path) << text << '\n';
        };
        write("proc/self/cgroup", groups);
        for (const auto& [path, text] : files) write("sys/fs/cgroup/" + path, text);
        const Index found = detail::host_memory_limit(root);
        fs::remove_all(root);
        return found;
    }

    static constexpr const char* unlimited = "9223372036854771712";

public:
    void test_version_2_takes_the_least_above_the_group() {
        TS_ASSERT_EQUALS(limit("0::/slurm/job_1/step_0", {{"slurm/memory.max", "9000"},
                                                          {"slurm/job_1/memory.max", "7000"},
                                                          {"slurm/job_1/step_0/memory.max", "max"},
                                                          {"slurm/job_2/memory.max", "1000"}}),
                         7000);
        TS_ASSERT_EQUALS(limit("0::/", {{"memory.max", "5000"}}), 5000);
    }

    void test_version_1_takes_the_memory_controller() {
        for (const char* groups : {"5:cpuset:/other\n4:memory:/job:1/step\n0::/",
                                   "4:cpu,memory:/job:1/step\n1:name=memory:/other"})
            TS_ASSERT_EQUALS(limit(groups, {{"memory/memory.limit_in_bytes", unlimited},
                                            {"memory/job:1/memory.limit_in_bytes", "7000"},
                                            {"memory/job:1/step/memory.limit_in_bytes", unlimited},
                                            {"memory/other/memory.limit_in_bytes", "1000"}}),
                             7000);
    }

    void test_a_container_sees_its_own_group_as_the_root() {
        TS_ASSERT_EQUALS(limit("4:memory:/docker/1f", {{"memory/memory.limit_in_bytes", "5000"}}),
                         5000);
    }

    void test_without_a_limit_it_is_the_machine() {
        const Index machine = Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
        TS_ASSERT_EQUALS(limit("4:memory:/", {{"memory/memory.limit_in_bytes", unlimited}}),
                         machine);
        TS_ASSERT_EQUALS(limit("", {}), machine);
    }
};
