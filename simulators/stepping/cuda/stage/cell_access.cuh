#pragma once

// How the kernels for wide, heavy and partly active stages read and store a cell.

#include <halogen/core/error.hpp>
#include <halogen/simulators/model/stage_plan.hpp>
#include <halogen/simulators/stepping/cuda/marked.cuh>
#include <halogen/simulators/stepping/cuda/number_arrays.hpp>
#include <halogen/simulators/stepping/cuda/stage/limits.cuh>

namespace halogen::detail::cuda {

/// Cells are skipped in aligned groups of so many, as a part of 32 bytes is slow to store.
inline constexpr int group_cells = 8;

/// Its pointers are to the first cell of its box, and indices count from there. With 32 bits, an
/// address takes one instruction and an index one register.
template <class M>
struct StageArguments : NumberArrays<M> {
    ModelArgument<M> model;
    Spacetime spacetime;
    Index step;
    Box box, settled;
    int row, slice;  ///< As in Strides. Each is 0 for an axis that the grid lacks.
    int left;        ///< Where the box's first group begins.
    Index* least;
    Marked<M> marked;
    Arrays<typename M::Cell> marked_fields;
    Strides layout;

    explicit StageArguments(const Launch& launch)
        : NumberArrays<M>(launch, launch.layout.index(launch.box.low)),
          model(launch),
          spacetime(launch.spacetime),
          step(launch.pass.step),
          box(launch.box),
          settled(launch.pass.settled),
          row(Traits<M>::dims > 1 ? static_cast<int>(launch.layout.row) : 0),
          slice(Traits<M>::dims > 2 ? static_cast<int>(launch.layout.slice) : 0),
          left(aligned_x<group_cells>(launch.layout, box.low.x)),
          least(launch.least),
          marked(launch),
          marked_fields(arrays_of<typename M::Cell>(launch.pass.fields.data(), &FieldBuffers::out)),
          layout(launch.layout) {}

    HALOGEN_FN int apart(Coord offset) const {
        return offset.x + (Traits<M>::dims > 1 ? offset.y * row : 0) +
               (Traits<M>::dims > 2 ? offset.z * slice : 0);
    }
    HALOGEN_FN int index(Coord cell) const {
        return apart(cell - box.low) + member_in_launch() * static_cast<int>(layout.member);
    }
    HALOGEN_FN Place place(Coord cell) const { return {spacetime, spacetime.wrapped(cell), step}; }
};

/// Calls `run` with parts of a launch, which are so small that StageArguments can index them.
template <class M, class Run>
void in_indexable_parts(const Launch& launch, Run run) {
    constexpr int axis = Traits<M>::dims - 1, margin = 2 * Traits<M>::radius + max_rows;
    const Index stride = axis == 2 ? launch.layout.slice : axis == 1 ? launch.layout.row : 1;
    const Index most = std::numeric_limits<int>::max() / stride - margin;
    if (most < 1) throw InputError("a rank's slices of the grid are too large: use more ranks");
    Launch part = launch;
    for (Index first = launch.box.low[axis]; first < launch.box.high[axis]; first += most) {
        part.box.low[axis] = static_cast<int>(first);
        part.box.high[axis] =
            static_cast<int>(std::min<Index>(first + most, launch.box.high[axis]));
        run(part);
    }
}

/// Gives a Reader that has `number<N>(offset)` its whole structs.
template <class M, class Reader>
struct ByNumbers {  // NOLINT(bugprone-crtp-constructor-accessibility): readers are aggregates.
    using Cell = typename M::Cell;
    static constexpr bool has_layers = false;

    HALOGEN_FN Cell cell(Coord offset) const { return gather<Cell, 0>(offset); }
    HALOGEN_FN StoredMedium<M> medium(Coord offset) const {
        return gather<StoredMedium<M>, slot_count<Cell>>(offset);
    }

private:
    template <class Struct, int First>
    HALOGEN_FN Struct gather(Coord offset) const {
        Struct values{};
        for_each_index<First, First + slot_count<Struct>>([&](auto n) {
            NumberAt<M, n>::of(values) =
                static_cast<const Reader&>(*this).template number<n>(offset);
        });
        return values;
    }
};

/// Reads around the cell at `index`, from device memory.
template <class M>
struct MemoryReader : ByNumbers<M, MemoryReader<M>> {
    using Cell = typename M::Cell;

    const StageArguments<M>& args;
    int index;

    template <int N>
    HALOGEN_FN auto number(Coord offset) const {
        return load<N>(args.in[N], offset);
    }
    HALOGEN_FN Cell previous() const {
        Cell cell{};
        for_each_index<0, Traits<M>::remembers ? slot_count<Cell> : 0>(
            [&](auto n) { NumberAt<M, n>::of(cell) = load<n>(args.previous[n], {}); });
        return cell;
    }

private:
    template <int N>
    HALOGEN_FN auto load([[maybe_unused]] const void* array, [[maybe_unused]] Coord offset) const {
        using Type = typename NumberAt<M, N>::Type;
        if constexpr (N < slot_count<Cell> && has_field(Traits<M>::layered, NumberAt<M, N>::field))
            return Type{};
        else
            return (static_cast<const Type*>(array) +
                    (index + args.apart({0, offset.y, offset.z})))[offset.x];
    }
};

/// Whether a stage leaves out the cells that are not active. `stable_dt` is taken of those too.
template <class Op>
inline constexpr bool skips_cells = HasActive<typename Op::Model> && !gives_limits<Op>();

/// Calls `visit(slot, array)` for each number that a stage stores.
template <class Op, class Visit>
__device__ __forceinline__ void for_each_stored(const StageArguments<typename Op::Model>& args,
                                                Visit visit) {
    using M = typename Op::Model;
    for_each_index<0, slot_count<typename M::Cell>>([&](auto n) {
        using Number = NumberAt<M, n>;
        if constexpr (has_field(Sweep<Op>::stored, Number::field))
            visit(n, static_cast<typename Number::Type*>(args.out[n]));
    });
}

/// Stores a cell's result, and keeps in `least` the limit_key of its `stable_dt` if that is less.
template <class Op>
__device__ __forceinline__ void finish_cell(const StageArguments<typename Op::Model>& args,
                                            Coord cell, int index,
                                            const typename Op::Result& result,
                                            [[maybe_unused]] Index& least) {
    using M = typename Op::Model;
    for_each_stored<Op>(args,
                        [&](auto n, auto* array) { array[index] = NumberAt<M, n>::of(result); });
    if constexpr (gives_limits<Op>()) {
        const MemoryReader<M> reader{{}, args, index};
        const Alone<M, MemoryReader<M>> alone(args.place(cell), result, reader);
        least = std::min(least, limit_key(call_stable_dt(args.model.get(), alone)));
    }
}

/// All threads of a block must call it, once they have finished the cells of `box`.
template <class Op>
__device__ __forceinline__ void finish_block(const StageArguments<typename Op::Model>& args,
                                             const Box& box, [[maybe_unused]] Index least) {
    if (args.marked.has_any())
        args.marked.apply_stored(box, args.step, Op::stage, args.marked_fields, args.layout);
    else if constexpr (gives_limits<Op>())
        offer_limit(least, args.least);
}

}  // namespace halogen::detail::cuda
