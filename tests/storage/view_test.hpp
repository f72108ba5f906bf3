#pragma once

#include "helpers.hpp"

template <class T, int Rank, Layout Order = Layout::left>
using HostView = View<T, Rank, Space::host, Order>;

static_assert(std::is_trivially_copyable_v<View<float, 4, Space::device, Layout::strided>>);
static_assert(std::is_convertible_v<HostView<int, 2>, HostView<const int, 2, Layout::strided>>);
static_assert(!std::is_convertible_v<HostView<const int, 2>, HostView<int, 2>>);
static_assert(!std::is_convertible_v<HostView<int, 2, Layout::right>, HostView<int, 2>>);
static_assert(!std::is_convertible_v<View<int, 2, Space::device>, HostView<int, 2>>);

class ViewTest : public CxxTest::TestSuite {
public:
    void test_layouts_place_elements() {
        const HostView<int, 4> left(cells_, 2, 3, 4, 5);
        const HostView<int, 4, Layout::right> right(cells_, 2, 3, 4, 5);
        const HostView<int, 2, Layout::strided> strided(cells_ + 50, {3, 4}, {-10, 2});
        TS_ASSERT_EQUALS(&left(1, 2, 1, 3) - cells_, 1 + 2 * 2 + 6 + 3 * 24);
        TS_ASSERT_EQUALS(&right(1, 2, 1, 3) - cells_, 60 + 2 * 20 + 5 + 3);
        TS_ASSERT_EQUALS(&strided(2, 3) - cells_, 36);
        TS_ASSERT_EQUALS(left.size(), 120);
        TS_ASSERT_EQUALS(right.extent(1), 3);

        const HostView<const int, 4, Layout::strided> converted = right;
        TS_ASSERT_EQUALS(&converted(1, 2, 1, 3), &right(1, 2, 1, 3));
    }

    void test_subviews_take_indices_ranges_and_all() {
        const HostView<int, 4, Layout::right> whole(cells_, 2, 3, 4, 5);
        const auto part = subview(whole, all, 2, Range{1, 4}, Range{2, 4});
        static_assert(decltype(part)::rank == 3);
        TS_ASSERT(part.extent(0) == 2 && part.extent(1) == 3 && part.extent(2) == 2);
        TS_ASSERT_EQUALS(&part(1, 2, 1), &whole(1, 2, 3, 3));
        TS_ASSERT_EQUALS(&subview(part, 1, Range{1, 3}, std::size_t{0})(1), &whole(1, 2, 3, 2));
    }

    void test_empty_views() {
        const HostView<int, 2> none, whole(cells_, 4, 3);
        TS_ASSERT(none.empty() && !whole.empty());
        TS_ASSERT(subview(none, all, all).empty());
        TS_ASSERT(subview(whole, Range{4, 4}, all).empty());
    }

    void test_bad_slices_and_extents_throw() {
        const HostView<int, 2> whole(cells_, 4, 3);
        TS_ASSERT_THROWS_ASSERT(subview(whole, all, Range{1, 4}), const Error& e,
                                TS_ASSERT(has(e, "[1, 4) is not within axis 1, of extent 3")));
        TS_ASSERT_THROWS(subview(whole, 4, all), const Error&);
        TS_ASSERT_THROWS(subview(whole, -1, all), const Error&);
        TS_ASSERT_THROWS(subview(whole, Range{3, 2}, all), const Error&);
        TS_ASSERT_THROWS((HostView<int, 2>(cells_, 4, -3)), const Error&);
    }

    void test_sizes_and_strides_have_64_bits() {
        const View<char, 4, Space::device> huge(nullptr, 1291, 1291, 1291, 3);
        TS_ASSERT_EQUALS(huge.stride(3), 2'151'685'171);
        TS_ASSERT_EQUALS(huge.size(), 6'455'055'513);
    }

private:
    int cells_[120]{};
};
