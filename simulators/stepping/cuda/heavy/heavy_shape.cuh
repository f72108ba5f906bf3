#pragma once

// The constants, registers and arguments of one instance of the heavy kernel.

#include <halogen/simulators/stepping/cuda/fixed_faces.cuh>
#include <halogen/simulators/stepping/cuda/heavy/heavy_choice.hpp>
#include <halogen/simulators/stepping/cuda/marked.cuh>
#include <halogen/simulators/stepping/cuda/packed.cuh>

namespace halogen::detail::cuda {

/// One of a model's tilings, worked out. Unless `Layered`, it is for cells far from all layers.
template <class M, int Which, bool Layered>
struct HeavyShape {
    using Model = M;
    using T = Traits<M>;
    static constexpr bool layered = Layered;
    static constexpr FieldMask absent = Layered ? 0 : T::layered;

    static constexpr HeavyTiling tiling = HeavyTilings<M, Layered>::list[Which];
    static constexpr int steps = tiling.steps, V = tiling.run;
    static constexpr int Y = tiling.rows, warps = tiling.warps;
    static constexpr int blocks = tiling.blocks, ahead = tiling.ahead;
    static constexpr int align = tiling.align;
    static_assert(V <= max_run && Y <= max_rows && (warps * Y == 1 || T::dims == 3));

    using Reads = NumberReads<M, absent>;
    static constexpr auto reads = number_reads<M, absent>;
    static constexpr auto flow = dataflow<M, absent, steps>;
    static constexpr int levels = steps * T::stages, numbers = Reads::numbers, RY = Reads::RY;
    static constexpr int travel = T::dims == 3 ? 2 : 1;  ///< In 1-D there is one slice.
    static constexpr HeavyTile tile = tile_of(tiling, flow);

    template <int N>
    using SlotAt = boost::mp11::mp_at_c<NumbersOf<M>, N>;
    template <int N>
    using TypeAt = typename SlotAt<N>::Type;
    template <int N>
    static constexpr bool in_layer = (reads.of[N].bit & T::layered) != 0;

    /// Each row that warps pass to each other has a place in shared memory, twice over, so that
    /// writing never waits for reading.
    static constexpr int place_of(int source, int n, int row) {
        return exchanged_bytes(flow, reads, tiling, source, n, row);
    }
    static constexpr int sheet_bytes = place_of(levels, 0, 0);
};

/// What a thread holds of one row of a source's number, from the newest slice on.
template <class S, int Source, int N, int Row>
struct Column {
    static constexpr int source = Source, n = N, row = Row;
    static constexpr int newest = S::flow.window(Source, N, Row, S::Y).low;
    static constexpr int size = S::flow.window(Source, N, Row, S::Y).size();

    /// From memory, there is one more: the next turn's, which is on its way.
    Packed<typename S::template TypeAt<N>, S::V> slices[Source < 0 ? size + 1 : size];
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
struct NumberRun : Packed<typename S::template TypeAt<N>, S::V> {};

template <class S, int... N>
struct CellRuns<S, std::integer_sequence<int, N...>> : NumberRun<S, N>... {
    template <int Which>
    __device__ __forceinline__ Packed<typename S::template TypeAt<Which>, S::V>& at() {
        return static_cast<NumberRun<S, Which>&>(*this);
    }
};

/// What a stage reads of one number for all of a thread's cells.
template <class S, int Stage, int N>
struct Taps {
    static constexpr Ranges bounds = S::reads.bounds[Stage][N];
    static constexpr bool any = bounds.x.size() > 0;
    static constexpr int x = bounds.x.low, row = bounds.rows.low, slice = bounds.slices.low;
    static constexpr int columns = any ? bounds.x.size() + S::V - 1 : 0;
    static constexpr int rows = any ? bounds.rows.size() + S::Y - 1 : 0;
    static constexpr int slices = bounds.slices.size();

    /// Whether any of those cells reads that place, which counts from the first of them.
    static constexpr bool has(int at_x, int at_row, int at_slice) {
        for (int i = 0; i < S::V * S::Y; ++i) {
            const Coord offset = S::Reads::offset(at_x - i % S::V, at_row - i / S::V, at_slice);
            if (S::Model::stencil.contains(offset) && S::reads.listed[Stage][N].contains(offset))
                return true;
        }
        return false;
    }

    typename S::template TypeAt<N> values[any ? slices * rows * columns : 1];
};

template <class S, int Stage, class = std::make_integer_sequence<int, S::numbers>>
struct AllTaps;

template <class S, int Stage, int... N>
struct AllTaps<S, Stage, std::integer_sequence<int, N...>> : Taps<S, Stage, N>... {};

/// Reads around the cell `v` of the thread's row `j`.
template <class S, int Stage>
struct TapReader {
    using Cell = typename S::T::Cell;
    static constexpr bool has_layers = S::layered;

    const AllTaps<S, Stage>& taps;
    const Cell& earlier;
    int j, v;

    template <class Struct, int First>
    HALOGEN_FN Struct read(Coord offset) const {
        Struct values{};
        for_each_index<First, First + slot_count<Struct>>([&](auto n) {
            using These = Taps<S, Stage, n>;
            constexpr auto listed = S::reads.listed[Stage][n];
            if constexpr (These::any) {
                const int row = (S::T::dims == 3 ? offset.y + j : 0) - These::row;
                const int place =
                    ((offset[S::travel] - These::slice) * These::rows + row) * These::columns +
                    offset.x + v - These::x;
                if (listed.contains(offset))
                    S::template SlotAt<n>::of(values) =
                        static_cast<const These&>(taps).values[place];
            }
        });
        return values;
    }
    HALOGEN_FN Cell cell(Coord offset) const { return read<Cell, 0>(offset); }
    HALOGEN_FN typename S::T::Medium medium(Coord offset) const {
        return read<typename S::T::Medium, slot_count<Cell>>(offset);
    }
    HALOGEN_FN Cell previous() const { return earlier; }
};

/// Each number has a pointer of its own and cells have 32-bit indices, so that an address takes one
/// instruction.
template <class M, bool Layered>
struct HeavyJob {
    using Cell = typename M::Cell;
    static constexpr int cell_numbers = slot_count<Cell>;
    static constexpr int remembered = Traits<M>::remembers ? cell_numbers : 1;

    BytesOf<M> model;
    Spacetime spacetime;
    Index step;
    Box box, cells;
    unsigned origin, row, slice;  ///< As in Strides, but `slice` is the direction of travel.
    FixedFaces faces;
    Marked<M> marked;
    void *in[cell_numbers + slot_count<MediumOf<M>>], *out[cell_numbers];
    void *previous[remembered]{}, *out_previous[remembered]{};
    StripsIf<M, Layered> strips;
    int left = 0;  ///< Where the first tile's yield begins.
    unsigned tiles_x = 1, tiles_y = 1;
    int chunk = 1;  ///< The slices that one tile yields.

    explicit HeavyJob(const Launch& launch)
        : model(launch.model),
          spacetime(launch.spacetime),
          step(launch.pass.step),
          box(launch.box),
          cells(launch.cells),
          origin(launch.layout.offset),
          row(launch.layout.row),
          slice(Traits<M>::dims == 3 ? launch.layout.slice : launch.layout.row),
          faces(launch.boundaries),
          marked(launch),
          strips(launch.pass) {
        constexpr const auto& reads = number_reads<M, 0>;
        for (int n = 0; n < reads.numbers; ++n) {
            const auto& number = reads.of[n];
            const FieldBuffers& buffers = launch.pass.fields[number.field];
            const auto start = [&](void* field) -> void* {
                const Index skipped = number.component * launch.layout.plane * number.bytes;
                return field == nullptr ? nullptr : static_cast<std::byte*>(field) + skipped;
            };
            in[n] = start(buffers.in);
            if (n < cell_numbers) out[n] = start(buffers.out);
            if (n >= remembered) continue;
            previous[n] = start(buffers.previous);
            out_previous[n] = start(buffers.out_previous);
        }
    }
};

}  // namespace halogen::detail::cuda
