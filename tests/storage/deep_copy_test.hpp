#pragma once

#include <numeric>

#include <halogen/storage/copy/copy_plan.hpp>

#include "random_box.hpp"

/// A 3 x 4 x 2 x 5 view of `buffer`; if strided, the inside of a larger one.
template <Layout Order, Space Where>
auto box_in(Buffer<int, Where>& buffer) {
    if constexpr (Order == Layout::strided)
        return subview(buffer.view(5, 6, 2, 7), Range{1, 4}, Range{2, 6}, all, Range{1, 6});
    else
        return buffer.template view<Order>(3, 4, 2, 5);
}

inline Placement placement_of(Layout order) {
    if (order == Layout::left) return {{1, 3, 12, 24}};
    if (order == Layout::right) return {{40, 10, 5, 1}};
    return {{1, 5, 30, 60}, 1 + 2 * 5 + 60};
}

template <Space To, Space From, Layout ToOrder, Layout FromOrder>
void copy_box(Buffer<int, To>& to, Buffer<int, From>& from) {
    deep_copy(box_in<ToOrder>(to), box_in<FromOrder>(from));
}

template <Space To, Space From>
void check_all_layouts() {
    using enum Layout;
    constexpr Layout layouts[] = {left, right, strided};
    void (*const copies[3][3])(Buffer<int, To>&, Buffer<int, From>&) = {
        {copy_box<To, From, left, left>, copy_box<To, From, left, right>,
         copy_box<To, From, left, strided>},
        {copy_box<To, From, right, left>, copy_box<To, From, right, right>,
         copy_box<To, From, right, strided>},
        {copy_box<To, From, strided, left>, copy_box<To, From, strided, right>,
         copy_box<To, From, strided, strided>}};
    std::vector<int> source(420);
    std::iota(source.begin(), source.end(), 0);
    Buffer<int, From> from(source);
    for (int i = 0; i < 9; ++i) {
        std::vector<int> expected(420, -1);
        Buffer<int, To> to(expected);
        copies[i / 3][i % 3](to, from);
        copy_slowly(reinterpret_cast<unsigned char*>(expected.data()), placement_of(layouts[i / 3]),
                    reinterpret_cast<unsigned char*>(source.data()), placement_of(layouts[i % 3]),
                    {3, 4, 2, 5}, sizeof(int));
        TSM_ASSERT(i, saved(to) == expected);
    }
}

template <Space... Spaces>
struct EveryPair {
    template <Space To>
    static void check_to() {
        (check_all_layouts<To, Spaces>(), ...);
    }
    static void check() { (check_to<Spaces>(), ...); }
};

inline detail::AnyView any_view(void* memory, Space space, const Placement& place,
                                const Extents& extent, Index size) {
    detail::AnyView view{static_cast<char*>(memory) + place.first * size, space, size, 4};
    std::copy_n(extent.begin(), 4, view.extent);
    std::copy_n(place.stride.begin(), 4, view.stride);
    return view;
}

/// Copies, then fills, and checks every byte of the destination after each.
inline void check_copy(Space to_space, const Placement& to_place, Space from_space,
                       const Placement& from_place, const Extents& extent, Index size,
                       const Stream& stream) {
    Dice dice(to_place.size);
    Bytes expected = dice.bytes(to_place.size * size);
    const Bytes source = dice.bytes(from_place.size * size), value = dice.bytes(size);
    const Memory to(to_space, expected), from(from_space, source);
    const detail::AnyView target = any_view(to.data(), to_space, to_place, extent, size);

    detail::copy_view(target, any_view(from.data(), from_space, from_place, extent, size), stream);
    stream.wait();
    copy_slowly(expected.data(), to_place, source.data(), from_place, extent, size);
    TS_ASSERT(to.read() == expected);

    detail::fill_view(target, value.data(), stream);
    stream.wait();
    copy_slowly(expected.data(), to_place, value.data(), {}, extent, size);
    TS_ASSERT(to.read() == expected);
}

inline void check_random_copies(Space to, Space from, int count, const Stream& stream) {
    Dice dice(4 * static_cast<int>(to) + static_cast<int>(from) + (stream.empty() ? 0 : 16));
    constexpr Index sizes[] = {1, 2, 3, 4, 8, 12, 16};
    for (int i = 0; i < count; ++i) {
        const Extents extent = random_extents(dice);
        const Placement to_place = random_placement(dice, extent, false);
        const Placement from_place = random_placement(dice, extent, true);
        check_copy(to, to_place, from, from_place, extent, sizes[dice.below(7)], stream);
    }
}

class DeepCopyTest : public CxxTest::TestSuite {
public:
    void test_all_pairs_of_spaces_and_layouts() { EveryPair<Space::host, Space::pinned>::check(); }

    void test_random_boxes() { check_random_copies(Space::host, Space::host, 2000, nullptr); }

    void test_zero_extents_do_nothing_even_on_a_device() {
        const View<int, 2, Space::device> device(nullptr, 0, 5);
        HostBuffer<int> host(5, 9);
        deep_copy(device, 1);
        deep_copy(device, host.view(0, 5));
        deep_copy(subview(host.view(1, 5), Range{1, 1}, all), device);
        TS_ASSERT(saved(host) == std::vector(5, 9));
    }

    void test_unequal_extents_throw_with_both_shapes() {
        HostBuffer<int> a(12), b(12, 1);
        TS_ASSERT_THROWS_ASSERT(deep_copy(a.view(4, 3), b.view(3, 4)), const Error& e,
                                TS_ASSERT(has(e, "shape (3, 4) to a host view of shape (4, 3)")));
        TS_ASSERT_THROWS(deep_copy(a.view(0, 3), b.view(0, 4)), const Error&);
        TS_ASSERT(saved(a) == std::vector(12, 0));
    }

    void test_a_fill_converts_its_value() {
        HostBuffer<float> buffer(4);
        deep_copy(subview(buffer.view(2, 2), 1, all), 3);
        TS_ASSERT(saved(buffer) == std::vector<float>({0, 3, 0, 3}));
    }

    void test_the_cheapest_method_is_chosen() {
        using enum detail::CopyMethod;
        std::vector<double> memory(1);
        const auto method = [&](Space to, const Extents& extent, const Extents& grid_strides) {
            const Placement dense{{1, extent[0], extent[0] * extent[1], 0}};
            return detail::plan_copy(
                       any_view(memory.data(), to, dense, extent, 8),
                       any_view(memory.data(), Space::device, {grid_strides}, extent, 8))
                .method;
        };
        const Extents grid{1, 512, Index{512} * 512, 0};
        TS_ASSERT(method(Space::host, {512, 512, 512, 1}, grid) == memcpy);
        TS_ASSERT(method(Space::device, {512, 512, 1, 1}, grid) == memcpy);
        TS_ASSERT(method(Space::host, {1, 1, 1, 1}, grid) == memcpy);
        TS_ASSERT(method(Space::host, {512, 1, 512, 1}, grid) == pitched);
        TS_ASSERT(method(Space::pinned, {500, 500, 500, 1}, grid) == pitched);
        TS_ASSERT(method(Space::pinned, {1, 512, 512, 1}, grid) == kernel);
        TS_ASSERT(method(Space::managed, {512, 1, 512, 1}, grid) == kernel);
        TS_ASSERT(method(Space::host, {1, 512, 512, 1}, grid) == staged);
        TS_ASSERT(method(Space::host, {500, 3, 3, 1}, {1, 512, 2000, 0}) == staged);
        TS_ASSERT(method(Space::host, {500, 3, 1, 1}, {1, Index{1} << 28, 0, 0}) == staged);
    }
};

class DeepCopyGpuTest : public CxxTest::TestSuite {
public:
    void test_all_pairs_of_spaces_and_layouts() {
        need_gpu();
        EveryPair<Space::host, Space::pinned, Space::device, Space::managed>::check();
    }

    void test_random_boxes_between_all_spaces() {
        need_gpu();
        const Stream stream;
        for (const Space to : spaces)
            for (const Space from : spaces) {
                check_random_copies(to, from, 20, nullptr);
                check_random_copies(to, from, 20, stream);
            }
    }

    void test_pitched_copies_that_end_where_their_memory_does() {
        need_gpu();
        const Placement inner{{1, 70, 350, 0}, 423, 423 + 2 * 350 + 2 * 70 + 64};
        const Placement dense{{1, 64, 192, 0}, 0, 576};
        for (const Space near : {Space::host, Space::pinned})
            for (const Space far : {Space::device, Space::managed})
                for (const Extents& extent : {Extents{64, 3, 1, 1}, Extents{64, 3, 3, 1}}) {
                    check_copy(near, dense, far, inner, extent, 8, nullptr);
                    check_copy(far, dense, near, inner, extent, 8, nullptr);
                    check_copy(far, inner, near, dense, extent, 8, nullptr);
                }
    }

    void test_a_pitched_copy_of_over_65535_rows() {
        need_gpu();
        constexpr Index rows = 66'000;
        check_copy(Space::pinned, {{1, 64}, 0, 64 * rows}, Space::device, {{1, 65}, 0, 65 * rows},
                   {64, rows, 1, 1}, 8, nullptr);
    }

    void test_a_staged_copy_larger_than_its_buffer_allocates_once() {
        need_gpu();
        const Extents extent{3, 400'000, 1, 1};
        const Placement dense{{1, 3}, 0, 1'200'000}, padded{{1, 4}, 0, 1'600'000};
        check_copy(Space::host, dense, Space::device, padded, extent, 8, nullptr);
        const auto before = detail::allocation_count();
        check_copy(Space::device, padded, Space::host, dense, extent, 8, nullptr);
        TS_ASSERT_EQUALS(detail::allocation_count(), before + 1);  // The device array itself.

        release_staging_memory();
        check_copy(Space::host, dense, Space::device, padded, {3, 2, 1, 1}, 8, nullptr);
        TS_ASSERT_EQUALS(detail::allocation_count(), before + 3);
    }

    void test_a_chain_through_every_space_keeps_the_streams_order() {
        need_gpu();
        constexpr Index n = 1000;
        CUDAArray<int> device(n * n);
        ManagedBuffer<int> managed(n * n);
        PinnedBuffer<int> pinned(n * n);
        HostBuffer<int> host(n * n);
        const Stream stream;
        deep_copy(device.view(), 7, stream);
        deep_copy(managed.view<Layout::right>(n, n), device.view(n, n), stream);
        deep_copy(pinned.view(), managed.view(), stream);
        deep_copy(host.view(), pinned.view(), stream);
        stream.wait();
        TS_ASSERT_EQUALS(std::count(host.begin(), host.end(), 7), n * n);
    }

private:
    static constexpr Space spaces[] = {Space::host, Space::pinned, Space::device, Space::managed};
};
