#pragma once

#include <algorithm>
#include <atomic>
#include <limits>
#include <map>
#include <thread>

#include "gate.hpp"
#include "helpers.hpp"

/// Random allocations and frees, against a plain map of the live blocks.
inline void check_against_model(Space space, std::uint64_t seed, const Stream& stream) {
    constexpr Index chunk = 1 << 16;
    Pool pool(space, chunk);
    Dice dice(seed);
    std::map<char*, std::size_t> live;
    std::size_t in_use = 0, peak = 0;

    const auto free_one = [&] {
        const auto block = std::next(live.begin(), dice.below(std::ssize(live)));
        pool.free(block->first, stream);
        stream.wait();
        in_use -= block->second;
        live.erase(block);
    };
    for (int step = 0; step < 3000; ++step) {
        const Pool::Statistics before = pool.statistics();
        TS_ASSERT_EQUALS(before.in_use, in_use);
        TS_ASSERT_EQUALS(before.peak, peak);
        if (dice.below(200) == 0) {
            const std::size_t returned = pool.trim();
            TS_ASSERT_EQUALS(pool.statistics().reserved, before.reserved - returned);
        } else if (dice.below(120) < std::ssize(live)) {
            free_one();
        } else {
            const std::size_t bytes = 1 + dice.below(dice.below(30) == 0 ? 2 * chunk : chunk / 8);
            const std::size_t size = (bytes + 255) / 256 * 256;
            char* const start = static_cast<char*>(pool.allocate(bytes));
            const auto above = live.lower_bound(start);
            TS_ASSERT(is_aligned(start));
            TS_ASSERT(above == live.end() || start + size <= above->first);
            TS_ASSERT(above == live.begin() ||
                      std::prev(above)->first + std::prev(above)->second <= start);
            const bool grew = pool.statistics().chunks > before.chunks;
            TS_ASSERT_EQUALS(grew, size > before.largest_free);
            live.emplace(start, size);
            peak = std::max(peak, in_use += size);
        }
    }
    while (!live.empty()) free_one();
    const Pool::Statistics end = pool.statistics();
    TS_ASSERT_EQUALS(end.in_use, 0U);
    TS_ASSERT_LESS_THAN(1U, end.chunks);
    TS_ASSERT_EQUALS(end.free_blocks, end.chunks);
    TS_ASSERT_EQUALS(pool.trim(), end.reserved);
}

class PoolTest : public CxxTest::TestSuite {
public:
    void test_random_use() {
        for (int seed = 0; seed < 10; ++seed) check_against_model(Space::host, seed, nullptr);
    }

    void test_the_smallest_hole_that_fits_is_taken() {
        Pool pool(Space::host, 1 << 16);
        std::vector<void*> holes;
        for (const int size : {2048, 512, 1024}) {
            holes.push_back(pool.allocate(size));
            TS_ASSERT(pool.allocate(1) != nullptr);
        }
        for (void* hole : holes) pool.free(hole);
        TS_ASSERT_EQUALS(pool.allocate(700), holes[2]);
        TS_ASSERT_EQUALS(pool.allocate(512), holes[1]);
        TS_ASSERT_EQUALS(pool.allocate(1025), holes[0]);
    }

    void test_neighbours_merge_on_both_sides() {
        Pool pool(Space::host, 768);
        void* const blocks[] = {pool.allocate(256), pool.allocate(256), pool.allocate(256)};
        pool.free(blocks[0]);
        pool.free(blocks[2]);
        TS_ASSERT_EQUALS(pool.statistics().largest_free, 256U);
        pool.free(blocks[1]);
        TS_ASSERT_EQUALS(pool.allocate(768), blocks[0]);
    }

    void test_trim_keeps_chunks_in_use() {
        Pool pool(Space::host, 1024);
        const Pool::Block kept = pool.acquire(1);
        pool.free(pool.allocate(5000));
        TS_ASSERT_EQUALS(pool.statistics().reserved, 1024U + 5120);
        TS_ASSERT_EQUALS(pool.trim(), 5120U);
        TS_ASSERT_EQUALS(pool.statistics().chunks, 1U);
    }

    void test_double_and_foreign_frees_are_refused() {
        Pool pool(Space::host, 4096), other(Space::host, 4096);
        const Pool::Block kept = pool.acquire(1024), foreign = other.acquire(8);
        void* const freed = pool.allocate(8);
        pool.free(freed);
        TS_ASSERT_THROWS_ASSERT(pool.free(freed), const Error& e, TS_ASSERT(has(e, "already")));
        TS_ASSERT_THROWS(pool.free(foreign.data()), const Error&);
        TS_ASSERT_THROWS(pool.free(static_cast<char*>(kept.data()) + 256), const Error&);
        TS_ASSERT_EQUALS(pool.statistics().in_use, 1024U);
    }

    void test_zero_bytes_take_nothing() {
        Pool pool(Space::host);
        TS_ASSERT(pool.acquire(0).data() == nullptr);
        pool.free(pool.allocate(0));
        TS_ASSERT_EQUALS(pool.statistics().reserved, 0U);
    }

    void test_a_block_frees_itself_once() {
        Pool pool(Space::host, 4096);
        Pool::Block block = pool.acquire(1000), moved = std::move(block);
        TS_ASSERT_EQUALS(moved.size(), 1000U);
        moved = pool.acquire(1);
        TS_ASSERT_EQUALS(pool.statistics().in_use, 256U);
        moved.release_after(nullptr);
        TS_ASSERT(moved.data() == nullptr && pool.statistics().in_use == 0);

        const Pool::Block freed_behind_its_back = pool.acquire(1);
        pool.free(freed_behind_its_back.data());
    }

    void test_running_out_leaves_the_pool_usable() {
        Pool pool(Space::host, std::size_t{1} << 60);
        const Pool::Block block = pool.acquire(100);
        TS_ASSERT_EQUALS(pool.statistics().reserved, 256U);
        TS_ASSERT_THROWS(pool.free(pool.allocate(std::numeric_limits<std::size_t>::max())),
                         const OutOfMemory&);
        TS_ASSERT(pool.acquire(100).data() != nullptr);
    }

    void test_threads_never_share_a_block() {
        Pool pool(Space::host, 1 << 14);
        std::atomic<int> spoiled = 0;
        const auto work = [&](char mark) {
            Dice dice(mark);
            Pool::Block held[8];
            for (int i = 0; i < 20'000; ++i) {
                Pool::Block& block = held[dice.below(8)];
                const char* const old = static_cast<char*>(block.data());
                if (std::any_of(old, old + block.size(), [&](char c) { return c != mark; }))
                    ++spoiled;
                block = pool.acquire(dice.below(1000));
                std::fill_n(static_cast<char*>(block.data()), block.size(), mark);
            }
        };
        std::vector<std::thread> threads;
        for (char mark = 1; mark <= 4; ++mark) threads.emplace_back(work, mark);
        for (std::thread& thread : threads) thread.join();
        TS_ASSERT_EQUALS(spoiled.load(), 0);
        TS_ASSERT_EQUALS(pool.statistics().free_blocks, pool.statistics().chunks);
    }
};

class PoolGpuTest : public CxxTest::TestSuite {
public:
    void test_random_use_in_every_space() {
        need_gpu();
        for (const Space space : {Space::host, Space::pinned, Space::device, Space::managed})
            check_against_model(space, 1, Stream());
    }

    void test_a_block_freed_on_a_stream_waits_for_that_stream_only() {
        need_gpu();
        Pool pool(Space::device, 4096);
        const Stream busy, idle;
        void* const first = pool.allocate(1024);
        void* const second = pool.allocate(1024);
        Gate gate(busy);
        pool.free(first, busy);
        pool.free(second, idle);
        idle.wait();
        TS_ASSERT_THROWS(pool.free(first), const Error&);
        TS_ASSERT_EQUALS(pool.trim(), 0U);
        TS_ASSERT_EQUALS(pool.statistics().in_use, 1024U);
        TS_ASSERT_EQUALS(pool.allocate(1024), second);

        gate.open();
        busy.wait();
        TS_ASSERT_EQUALS(pool.allocate(1024), first);
    }

    void test_reuse_makes_no_cuda_allocation() {
        need_gpu();
        Pool pool(Space::pinned, 1 << 20);
        const Stream stream;
        pool.acquire(1).release_after(stream);
        const auto before = detail::allocation_count();
        for (int i = 0; i < 100; ++i) {
            stream.wait();
            pool.acquire(1 << 19).release_after(stream);
        }
        TS_ASSERT_EQUALS(detail::allocation_count(), before);
    }
};
