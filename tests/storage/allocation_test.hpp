#pragma once

#include <fstream>
#include <limits>

#include <unistd.h>

#include "helpers.hpp"
#include "support/lowered_limit.hpp"

inline void check_allocations(Space space) {
    for (const Index bytes : {1, 255, 257, 4096, (2 << 20) - 1, 2 << 20, (2 << 20) + 1}) {
        const Bytes contents = Dice(bytes).bytes(bytes);
        const Memory memory(space, contents);
        TS_ASSERT(is_aligned(memory.data()));
        TS_ASSERT(memory.read() == contents);
    }
    detail::Allocation first(space, 100);
    void* const data = first.data();
    detail::Allocation second(Space::host, 7);
    second = std::move(first);
    TS_ASSERT_EQUALS(second.data(), data);
    TS_ASSERT_EQUALS(second.size(), 100U);
    TS_ASSERT(second.space() == space);
    TS_ASSERT(first.data() == nullptr);  // NOLINT(bugprone-use-after-move): that is the test.
}

class AllocationTest : public CxxTest::TestSuite {
public:
    void test_host() { check_allocations(Space::host); }
    void test_pinned() { check_allocations(Space::pinned); }

    void test_zero_bytes_are_valid_in_every_space() {
        for (const Space space : {Space::host, Space::pinned, Space::device, Space::managed})
            TS_ASSERT(detail::Allocation(space, 0).data() == nullptr);
    }

    void test_large_host_memory_is_aligned_for_huge_pages_and_untouched() {
        const auto resident_bytes = [] {
            long mapped = 0, resident = 0;
            std::ifstream("/proc/self/statm") >> mapped >> resident;
            return resident * sysconf(_SC_PAGESIZE);
        };
        const long before = resident_bytes();
        const detail::Allocation memory(Space::host, 32 << 20);
        TS_ASSERT(is_aligned(memory.data(), 2 << 20));
        TS_ASSERT_LESS_THAN(resident_bytes() - before, 4 << 20);
        detail::fill_zero(memory);
        TS_ASSERT_LESS_THAN(28 << 20, resident_bytes() - before);
    }

    void test_too_much_host_memory_says_how_much() {
        constexpr std::size_t petabyte = std::size_t{1} << 50;
        TS_ASSERT_THROWS_ASSERT(detail::Allocation(Space::host, petabyte), const OutOfMemory& e, {
            TS_ASSERT_EQUALS(e.requested(), petabyte);
            TS_ASSERT(e.space() == Space::host && e.available() > 0 && e.available() < petabyte);
            TS_ASSERT(has(e, "out of host memory: asked for 1.0 PiB (1125899906842624 bytes)"));
            TS_ASSERT(has(e, std::to_string(e.available())));
        });
        constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
        TS_ASSERT_THROWS(detail::Allocation(Space::host, most), const OutOfMemory&);
        TS_ASSERT_THROWS(detail::Allocation(Space::pinned, petabyte), const OutOfMemory&);
    }

    void test_a_refusal_names_the_limit_that_was_met() {
        const test::LoweredLimit limit(64 << 20);
        TS_ASSERT(detail::Allocation(Space::host, 32 << 20).data() != nullptr);
        TS_ASSERT_THROWS_ASSERT(detail::Allocation(Space::host, 128 << 20), const OutOfMemory& e, {
            TS_ASSERT(has(e, "free under this process's limit of " +
                                 std::to_string(limit.bytes() / 1024) +
                                 " KiB on address space (ulimit -v)"));
            TS_ASSERT_DELTA(static_cast<double>(e.available()), 64 << 20, 4 << 20);
        });
    }
};

class AllocationGpuTest : public CxxTest::TestSuite {
public:
    void test_every_space() {
        need_gpu();
        for (const Space space : {Space::pinned, Space::device, Space::managed})
            check_allocations(space);
    }

    void test_only_cuda_allocations_are_counted() {
        need_gpu();
        const auto before = detail::allocation_count();
        const detail::Allocation host(Space::host, 8), nothing(Space::device, 0);
        TS_ASSERT_EQUALS(detail::allocation_count(), before);
        const detail::Allocation a(Space::pinned, 8), b(Space::device, 8), c(Space::managed, 8);
        TS_ASSERT_EQUALS(detail::allocation_count(), before + 3);
    }
};
