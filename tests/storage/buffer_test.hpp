#pragma once

#include <algorithm>
#include <limits>

#include "helpers.hpp"

template <Space Where>
void check_construction() {
    using Array = Buffer<double, Where>;
    using Values = std::vector<double>;
    const Values values{1.5, -2, 3, 4, 5};

    for (const Array& none : {Array(), Array(0), Array(0, 1), Array(Values{})})
        TS_ASSERT(none.empty() && none.byte_size() == 0 && none.data() == nullptr);
    TS_ASSERT(saved(Array(1001, 7.25)) == Values(1001, 7.25));
    TS_ASSERT(saved(Array(1001)) == Values(1001, 0));  // Likely the memory just freed.
    TS_ASSERT(saved(Array(values)) == values);
    TS_ASSERT(saved(Array(values.data() + 1, 2)) == Values({-2, 3}));
    TS_ASSERT_EQUALS(Array(values).size(), 5U);
    TS_ASSERT_EQUALS(Array(values).byte_size(), 40U);

    struct Colour {
        unsigned char r, g, b;
    };
    for (const Colour c : saved(Buffer<Colour, Where>(11, {1, 2, 3})))
        TS_ASSERT(c.r == 1 && c.g == 2 && c.b == 3);
}

template <Space Where>
void check_copies_and_moves() {
    using Array = Buffer<int, Where>;
    const std::vector<int> values{1, 2, 3}, others{7, 8, 9};
    Array original(values), same_size(3), other_size(10);
    const int* const kept = same_size.data();

    const Array copy = original;
    same_size = other_size = original;
    original.load(others.data());
    TS_ASSERT_DIFFERS(copy.data(), original.data());
    TS_ASSERT_EQUALS(same_size.data(), kept);
    TS_ASSERT(saved(copy) == values && saved(same_size) == values && saved(other_size) == values);

    const Array& itself = original;
    original = itself;
    const int* const data = original.data();
    Array moved = std::move(original);
    other_size = std::move(moved);
    TS_ASSERT_EQUALS(other_size.data(), data);
    TS_ASSERT(saved(other_size) == others);
    TS_ASSERT(original.empty() && moved.empty());  // NOLINT(bugprone-use-after-move): the test.
}

template <Space Where>
void check_transfers_on_a_stream() {
    const Bytes contents = Dice(1).bytes(100'000);
    const PinnedBuffer<unsigned char> in(contents);
    PinnedBuffer<unsigned char> out(contents.size());
    Buffer<unsigned char, Where> buffer(contents.size());
    const Stream stream;
    buffer.load(in.data(), stream);
    buffer.save(out.data(), stream);
    stream.wait();
    TS_ASSERT(std::equal(out.begin(), out.end(), contents.begin()));
}

template <Space Where>
void check_host_access() {
    Buffer<int, Where> buffer(4, 5);
    buffer.at(1) = 6;
    buffer.span()[3] = 8;
    TS_ASSERT_EQUALS(std::as_const(buffer).span().size(), 4U);
    TS_ASSERT_EQUALS(buffer[3], 8);
    TS_ASSERT(saved(buffer) == std::vector({5, 6, 5, 8}));
    TS_ASSERT_THROWS_ASSERT(buffer.at(4), const Error& e, TS_ASSERT(has(e, "index 4")));
}

template <Space Where>
void check_buffers() {
    check_construction<Where>();
    check_copies_and_moves<Where>();
    check_transfers_on_a_stream<Where>();
    if constexpr (Where != Space::device) check_host_access<Where>();
}

template <class Array>
concept HostReadable = requires(Array array) { array.at(0); };
static_assert(HostReadable<ManagedBuffer<int>> && !HostReadable<CUDAArray<int>>);
static_assert(std::is_nothrow_move_constructible_v<CUDAArray<int>>);

class BufferTest : public CxxTest::TestSuite {
public:
    void test_host() { check_buffers<Space::host>(); }
    void test_pinned() { check_buffers<Space::pinned>(); }

    void test_a_byte_count_that_overflows_is_refused() {
        constexpr std::size_t wraps_to_8 = std::numeric_limits<std::size_t>::max() / 8 + 2;
        TS_ASSERT_THROWS(HostBuffer<double>{wraps_to_8}, const OutOfMemory&);
    }

    void test_a_shaped_view_must_fit() {
        HostBuffer<int> buffer(12);
        TS_ASSERT_EQUALS(&buffer.view(4, 3)(1, 2), &buffer[9]);
        TS_ASSERT_EQUALS(&std::as_const(buffer).view<Layout::right>(4, 3)(1, 2), &buffer[5]);
        TS_ASSERT_THROWS_ASSERT(buffer.view(4, 4), const Error& e, TS_ASSERT(has(e, "(4, 4)")));
        TS_ASSERT_THROWS(buffer.view(Index{1} << 32, Index{1} << 32), const Error&);
        TS_ASSERT_THROWS(buffer.view(-4, -3), const Error&);
    }

    void test_a_null_source_is_refused() {
        TS_ASSERT_THROWS(HostBuffer<int>(nullptr, 3), const Error&);
    }
};

class BufferGpuTest : public CxxTest::TestSuite {
public:
    void test_every_space() {
        need_gpu();
        check_buffers<Space::device>();
        check_buffers<Space::managed>();
        check_buffers<Space::pinned>();
    }
};
