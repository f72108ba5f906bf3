#pragma once

// What a thread of the fused kernel holds in registers from one turn to the next.

#include <halogen/simulators/stepping/cuda/fused/shape.cuh>

namespace halogen::detail::cuda {

/// What a thread holds of one row of a source's number, from the newest slice on.
template <class S, int Source, int N, int Row>
struct Column {
    static constexpr int source = Source, n = N, row = Row;
    static constexpr int newest = S::flow.window(Source, N, Row, S::Y).low;
    static constexpr int size = S::flow.window(Source, N, Row, S::Y).size();

    /// Without a ring, memory's has one more: the next turn's, which is on its way.
    typename S::template RunAt<N> slices[Source < 0 && S::ring == 0 ? size + 1 : size];
};

template <class S>
struct ColumnList {
    struct Key {
        int source, n, row;
    };

    template <class Visit>
    static constexpr void for_each(Visit visit) {
        for (int source = S::T::remembers ? from_previous : from_memory; source < S::levels;
             ++source)
            for (int n = 0; n < S::numbers; ++n)
                for (int row = -S::RY; row < S::Y + S::RY; ++row)
                    if (S::flow.window(source, n, row, S::Y).size() > 0) visit(Key{source, n, row});
    }
    static constexpr int count = [] {
        int sum = 0;
        for_each([&](Key) { ++sum; });
        return sum;
    }();
    static constexpr std::array<Key, count> keys = [] {
        std::array<Key, count> all{};
        int next = 0;
        for_each([&](Key key) { all[next++] = key; });
        return all;
    }();
};

/// All that a thread holds from one turn to the next.
template <class S, class = std::make_integer_sequence<int, ColumnList<S>::count>>
struct Columns;

template <class S, int I>
using ColumnAt =
    Column<S, ColumnList<S>::keys[I].source, ColumnList<S>::keys[I].n, ColumnList<S>::keys[I].row>;

template <class S, int... I>
struct Columns<S, std::integer_sequence<int, I...>> : ColumnAt<S, I>... {
    template <class Visit>
    __device__ __forceinline__ void for_each(Visit visit) {
        (visit(static_cast<ColumnAt<S, I>&>(*this)), ...);
    }

    template <int Source, int N, int Row, int Lag>
    __device__ __forceinline__ auto& at() {
        using One = Column<S, Source, N, Row>;
        static_assert(Lag >= One::newest && Lag < One::newest + One::size);
        return static_cast<One&>(*this).slices[Lag - One::newest];
    }
};

/// A row's results, number by number.
template <class S, class = std::make_integer_sequence<int, S::Reads::cell_numbers>>
struct CellRuns;

template <class S, int N>
struct NumberRun : S::template RunAt<N> {};

template <class S, int... N>
struct CellRuns<S, std::integer_sequence<int, N...>> : NumberRun<S, N>... {
    template <int Which>
    __device__ __forceinline__ typename S::template RunAt<Which>& at() {
        return static_cast<NumberRun<S, Which>&>(*this);
    }
};

}  // namespace halogen::detail::cuda
