#pragma once

#include <cmath>

#include <halogen/storage/copy/copy_axes.hpp>
#include <halogen/storage/copy/strided_copy.hpp>
#include <halogen/storage/copy/word_copy.hpp>

#include "random_box.hpp"

using detail::StridedCopy;

/// Runs `count` random copies and fills through `run`, and checks every byte of the destination.
template <class Run>
void check_random_batch(Index count, Space to_space, Space from_space, const Run& run) {
    struct Case {
        Extents extent;
        Placement to, from;
        int size;
    };
    Dice dice(count);
    std::vector<Case> cases;
    Index to_bytes = 0, from_bytes = 0;
    const auto append = [](Placement& place, int size, Index& bytes) {
        place.first += bytes / size;
        bytes += detail::ceil_div<Index>(place.size * size, 16) * 16;
    };
    while (std::ssize(cases) < count) {
        const Extents extent = random_extents(dice);
        Case c{extent, random_placement(dice, extent, false), random_placement(dice, extent, true),
               1 << dice.below(4)};
        append(c.to, c.size, to_bytes);
        append(c.from, c.size, from_bytes);
        cases.push_back(c);
    }

    Bytes expected = dice.bytes(to_bytes);
    const Bytes source = dice.bytes(from_bytes);
    const Memory to(to_space, expected), from(from_space, source);
    std::vector<StridedCopy> copies;
    for (Case& c : cases) {
        StridedCopy copy{to.data() + c.to.first * c.size, from.data() + c.from.first * c.size,
                         c.size};
        std::copy_n(c.extent.begin(), 4, copy.extent);
        std::copy_n(c.to.stride.begin(), 4, copy.to_stride);
        std::copy_n(c.from.stride.begin(), 4, copy.from_stride);
        if (dice.below(4) == 0) {
            copy.from = nullptr;
            std::memcpy(copy.value, &source[c.from.first * c.size], c.size);
            c.from.stride = {};
        }
        copies.push_back(copy);
        copy_slowly(expected.data(), c.to, source.data(), c.from, c.extent, c.size);
    }
    run(copies);
    TSM_ASSERT(count, to.read() == expected);
}

/// Converts every Half that is a number to a float, negates it and converts it back, with steps of
/// one and of two. The expected floats come from the format's definition.
inline void check_conversions(Space space) {
    using detail::Conversion;
    std::vector<std::uint16_t> halves;
    std::vector<float> floats;
    for (int bits = 0; bits < 0x7C00; ++bits) {
        const int exponent = bits >> 10, fraction = bits & 0x3FF;
        halves.push_back(static_cast<std::uint16_t>(bits));
        floats.push_back(std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 0x400 : 0)),
                                    std::max(exponent, 1) - 25));
    }
    const auto converted = [&]<class To, class From>(const std::vector<From>& values,
                                                     Conversion conversion, Index step, To) {
        Bytes bytes(values.size() * sizeof(From));
        std::memcpy(bytes.data(), values.data(), bytes.size());
        const Memory from(space, bytes);
        const Memory to(space, Bytes(step * values.size() * sizeof(To)));
        StridedCopy copy{to.data(), from.data(), sizeof(To), {std::ssize(values), 1, 1, 1},
                         {step},    {1}};
        copy.conversion = conversion;
        detail::copy_batch({&copy, 1}, space, nullptr);
        const Bytes all = to.read();
        std::vector<To> results(values.size());
        for (std::size_t i = 0; i < results.size(); ++i)
            std::memcpy(&results[i], &all[i * step * sizeof(To)], sizeof(To));
        return results;
    };
    const auto negated = [](auto values, auto negate) {
        std::ranges::transform(values, values.begin(), negate);
        return values;
    };
    const std::vector<double> doubles(floats.begin(), floats.end());
    for (const Index step : {1, 2}) {
        TS_ASSERT(converted(halves, Conversion::half_to_float, step, 0.F) == floats);
        TS_ASSERT(converted(floats, Conversion::float_to_half, step, halves[0]) == halves);
        TS_ASSERT(converted(floats, Conversion::negate, step, 0.F) ==
                  negated(floats, std::negate{}));
        TS_ASSERT(converted(doubles, Conversion::negate, step, 0.) ==
                  negated(doubles, std::negate{}));
        TS_ASSERT(converted(halves, Conversion::negate, step, halves[0]) ==
                  negated(halves, [](int bits) { return bits | 0x8000; }));
    }
}

class StridedCopyTest : public CxxTest::TestSuite {
public:
    void test_random_copies_and_fills() {
        for (const int count : {0, 1, 2000})
            check_random_batch(count, Space::host, Space::host, [](const auto& copies) {
                detail::copy_batch(copies, Space::host, nullptr);
            });
    }

    void test_conversions() { check_conversions(Space::host); }

    void test_the_kernels_jobs_move_the_same_bytes_in_aligned_words() {
        for (const Index limit : {Index{1}, Index{50}, detail::WordCopy::max_words})
            check_random_batch(1000, Space::host, Space::host, [&](const auto& copies) {
                for (const StridedCopy& copy : copies)
                    if (!detail::is_empty(copy))
                        detail::for_each_piece(detail::merge_axes(copy), limit, run_as_job);
            });
    }

    void test_a_job_divides_exactly_and_has_64_bit_offsets() {
        Dice dice(7);
        char byte = 0;
        for (int trial = 0; trial < 2000; ++trial) {
            const Index nx = 1 + dice.below(Index{1} << dice.below(31));
            const Index ny = detail::WordCopy::max_words / nx, pitch = 5 * nx + 1;
            const auto job =
                detail::make_word_copy({&byte, &byte, 8, {nx, ny, 1, 1}, {3, pitch}, {-1, -pitch}});
            for (const Index word : {nx - 1, nx * ny - nx, nx * ny - 1, dice.below(nx * ny)}) {
                const auto offsets = job.offsets_of(static_cast<std::uint32_t>(word));
                TS_ASSERT_EQUALS(offsets.to, 8 * (3 * (word % nx) + pitch * (word / nx)));
                TS_ASSERT_EQUALS(offsets.from, -8 * (word % nx + pitch * (word / nx)));
            }
        }
    }

    void test_aligned_rows_move_in_wide_words() {
        alignas(16) float cells[64]{};
        StridedCopy copy{cells, cells + 32, 4, {4, 2, 1, 1}, {1, 8}, {1, 12}};
        TS_ASSERT_EQUALS(detail::make_word_copy(copy).word_size, 16);
        copy.from_stride[1] = 10;
        TS_ASSERT_EQUALS(detail::make_word_copy(copy).word_size, 8);
    }

    void test_joined_faces_move_what_the_two_copies_would() {
        Dice dice(5);
        for (int trial = 0; trial < 300; ++trial) {
            const Extents extent = random_extents(dice);
            const Placement to = random_placement(dice, extent, false);
            const Placement from = random_placement(dice, extent, true);
            const int size = 1 << dice.below(4);
            const Bytes source = dice.bytes(2 * from.size * size);
            Bytes cells = dice.bytes(2 * to.size * size), expected = cells;
            std::vector<StridedCopy> copies;
            for (const int side : {0, 1}) {
                const Index target = side * to.size * size, origin = (1 - side) * from.size * size;
                copy_slowly(&expected[target], to, &source[origin], from, extent, size);
                copies.push_back(
                    {&cells[target + to.first * size], &source[origin + from.first * size], size});
                std::ranges::copy(extent, copies.back().extent);
                std::ranges::copy(to.stride, copies.back().to_stride);
                std::ranges::copy(from.stride, copies.back().from_stride);
            }
            detail::join_opposite_faces(copies);
            TS_ASSERT_EQUALS(std::ssize(copies), std::ranges::count(extent, 1) > 0 ? 1 : 2);
            detail::copy_batch(copies, Space::host, nullptr);
            TSM_ASSERT(trial, cells == expected);
        }
    }

    void test_an_odd_element_size_is_refused() {
        char bytes[6]{};
        const StridedCopy copy{bytes, bytes + 3, 3};
        TS_ASSERT_THROWS(detail::copy_batch({&copy, 1}, Space::host, nullptr), const Error&);
    }

private:
    static void run_as_job(const StridedCopy& piece) {
        const detail::WordCopy job = detail::make_word_copy(piece);
        const std::uint64_t pattern = job.from == nullptr ? job.pattern : 0,
                            wide[] = {pattern, pattern};
        bool aligned = true;
        for (std::uint32_t word = 0; word < job.words; ++word) {
            const auto [to, from] = job.offsets_of(word);
            const void* source =
                job.from == nullptr ? static_cast<const void*>(wide) : job.from + from;
            aligned = aligned && is_aligned(job.to + to, job.word_size) &&
                      (job.from == nullptr || is_aligned(source, job.word_size));
            std::memcpy(job.to + to, source, job.word_size);
        }
        TS_ASSERT(aligned);
    }
};

class StridedCopyGpuTest : public CxxTest::TestSuite {
public:
    void test_batches_of_every_capacity() {
        need_gpu();
        for (const int count : {0, 1, 2, 30, 31, 240, 241, 700})
            check_random_batch(count, Space::device, Space::device, [](const auto& copies) {
                const auto before = detail::allocation_count();
                detail::copy_batch(copies, Space::device, nullptr);
                TS_ASSERT_EQUALS(detail::allocation_count(), before);
            });
    }

    void test_conversions() {
        need_gpu();
        check_conversions(Space::device);
    }

    void test_kernels_reach_pinned_and_managed_memory() {
        need_gpu();
        const Stream stream;
        const auto run = [&](const auto& copies) {
            detail::copy_batch(copies, Space::device, stream);
            stream.wait();
        };
        check_random_batch(40, Space::pinned, Space::device, run);
        check_random_batch(41, Space::managed, Space::pinned, run);
    }

    void test_any_axis_may_exceed_65535() {
        need_gpu();
        for (int axis = 0; axis < 4; ++axis) {
            Extents extent{2, 2, 2, 2};
            extent[axis] = 70'001;
            Placement dense, padded;
            for (int i = 0; i < 4; ++i) {
                dense.stride[i] = std::exchange(dense.size, dense.size * extent[i]);
                padded.stride[i] = std::exchange(padded.size, padded.size * extent[i] + 1);
            }
            const Bytes source = Dice(axis).bytes(padded.size);
            Bytes expected(dense.size);
            const Memory to(Space::device, expected), from(Space::device, source);
            StridedCopy copy{to.data(), from.data()};
            std::copy_n(extent.begin(), 4, copy.extent);
            std::copy_n(dense.stride.begin(), 4, copy.to_stride);
            std::copy_n(padded.stride.begin(), 4, copy.from_stride);
            detail::copy_batch({&copy, 1}, Space::device, nullptr);
            copy_slowly(expected.data(), dense, source.data(), padded, extent, 1);
            TSM_ASSERT(axis, to.read() == expected);
        }
    }
};

class LargeCopyGpuTest : public CxxTest::TestSuite {
public:
    void test_more_than_2_to_the_32_elements() {
        need_gpu();
        constexpr Index n = 1701;
        if (device_memory().free < std::size_t{6} << 30) TS_SKIP("this needs 6 GiB on the GPU");
        CUDAArray<char> cells(n * n * n, 1);
        const auto grid = cells.view(n, n, n);
        deep_copy(subview(grid, Range{1, n}, Range{0, n - 1}, all), 2);

        HostBuffer<char> face(n * n);
        for (const Index x : {Index{0}, n - 1}) {
            deep_copy(face.view(n, n), subview(grid, x, all, all));
            Index wrong = 0;
            for (Index i = 0; i < n * n; ++i) wrong += face[i] != (x > 0 && i % n < n - 1 ? 2 : 1);
            TS_ASSERT_EQUALS(wrong, 0);
        }
    }
};
