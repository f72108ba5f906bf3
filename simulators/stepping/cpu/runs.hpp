#pragma once

// The innermost loops on a CPU. A *run* is some cells along x, whose positions rise by one.

#include <halogen/simulators/model/host_code.hpp>
#include <halogen/simulators/stepping/cpu/planes.hpp>
#include <halogen/simulators/stepping/cpu/wide_media.hpp>

namespace halogen::detail::cpu {

/// Whether a model has functions of vectors, which the Python package prints. Its source then
/// includes lanes/runs.hpp.
template <class M>
concept HasLanes = M::halogen_lane_bytes > 0;

/// The axis along which rows are computed together. In 3-D it is z, so that each of them runs
/// straight through its slice, which is a third faster than taking them along y.
template <class M>
inline constexpr int outer_axis = Traits<M>::dims == 3 ? 2 : 1;

template <class M>
HALOGEN_FN Coord outwards(int rows) {
    return outer_axis<M> == 2 ? Coord{0, 0, rows} : Coord{0, rows, 0};
}

/// The same run in so many rows. Rows that are computed together load their common neighbours once.
template <int Rows>
struct CellRun {
    Coord first;
    Coord wrapped[Rows];
    Index from;  ///< The index of `first` in the arrays that are read.
    int count;
};

/// The run that begins at `first` and has at most `most` cells. A row is cut where it wraps. A long
/// one that starts in a halo is also cut where its vectors stop straddling cache lines.
template <int Rows, class Op>
HALOGEN_INLINED CellRun<Rows> run_at(const Sweep<Op>& work, Coord first, int most) {
    CellRun<Rows> run{first, {}, work.in.layout.index(first), most};
    HALOGEN_UNROLL
    for (int j = 0; j < Rows; ++j)
        run.wrapped[j] = work.spacetime.wrapped(first + outwards<typename Op::Model>(j));
    if (const int left = work.spacetime.geometry.size.x - run.wrapped[0].x; left > 0)
        run.count = std::min(run.count, left);
    if (run.count >= 16 * max_run && run.from % max_run != 0)
        run.count = static_cast<int>(max_run - run.from % max_run);
    if constexpr (widens_media<Op>() && !HasLanes<typename Op::Model>)
        run.count = std::min(run.count, wide_run);
    if constexpr (Op::in_layers)
        run.count = static_cast<int>(
            std::min<Index>({run.count, layer_run,
                             Index{work.strips.next_cut(first.x, work.layer_reach)} - first.x}));
    return run;
}

/// Whether it leaves out the cells that are not active.
template <class Op>
inline constexpr bool skips_cells =
    Op::is_update && !Op::in_layers && HasActive<typename Op::Model>;

/// Gives cells that are not active their values in the arrays that the stage writes.
template <class Op>
HALOGEN_INLINED void keep_cells(const Sweep<Op>& work, Coord first, Index index, int count) {
    if (work.settled.contains(first) && work.settled.contains(first + Coord{count - 1})) return;
    constexpr FieldMask hidden = Traits<typename Op::Model>::masks(Op::stage).hidden;
    for_each_slot<typename Op::Result>([&](auto slot) {
        if (!has_field(work.stored, slot.field)) return;
        void* to = work.out.at(slot, work.in.layout, index);
        const void* from = work.in.cell.at(slot, work.in.layout, index);
        const std::size_t bytes = count * sizeof(typename decltype(slot)::Type);
        if (has_field(hidden, slot.field))
            std::memset(to, 0, bytes);
        else if (to != from)
            std::memcpy(to, from, bytes);
    });
}

/// Applies Op to a run, in a loop that the compiler vectorises.
template <class Op, int Rows, class Rings>
HALOGEN_INLINED void sweep_cells(const Sweep<Op>& work, const typename Op::Model& model,
                                 const CellRun<Rows>& run, const Rings& rings) {
    using M = typename Op::Model;
    [[maybe_unused]] alignas(64) std::byte spare[Op::in_layers ? 8 * layer_run : 1];
    const typename Sweep<Op>::Layers layers(work.strips, run.first, spare);
    const Index to = work.out_layout().index(run.first);
    const Index apart = outer_axis<M> == 2 ? work.out_layout().slice : work.out_layout().row;
    const int x = run.wrapped[0].x;
    WideMediaOf<Op> media;
    media.fill(ArrayReader<M>{work.in, run.from}, run.count);
    const auto place = [&](int i, int j) {
        return Place(work.spacetime, {x + i, run.wrapped[j].y, run.wrapped[j].z}, work.step);
    };
    for (int begin = 0, end = run.count; begin < run.count; begin = end) {
        if constexpr (skips_cells<Op>) {
            // Blocks are long enough for the loop below to run on whole vectors.
            constexpr int block = 16;
            const auto has_active = [&](int first) {
                int found = 0;
                for (int i = first; i < first + block; ++i)
                    found |=
                        Op::is_active(model, place(i, 0), ArrayReader<M>{work.in, run.from + i});
                return found != 0;
            };
            const bool is_active = has_active(begin);
            for (end = begin + block; end < run.count && has_active(end) == is_active;)
                end += block;
            end = std::min(end, run.count);
            if (!is_active) {
                keep_cells(work, run.first + Coord{begin}, run.from + begin, end - begin);
                continue;
            }
        }
        HALOGEN_INDEPENDENT
        for (int i = begin; i < end; ++i) {
            typename Op::Result results[Rows];
            HALOGEN_UNROLL
            for (int j = 0; j < Rows; ++j)
                results[j] = Op::apply(
                    model, work.function.get(), place(i, j),
                    media.reader(
                        rings.reader(
                            layers.reader(ArrayReader<M>{work.in, run.from + i, outwards<M>(j)}, i),
                            i),
                        i));
            HALOGEN_UNROLL
            for (int j = 0; j < Rows; ++j)
                work.out.store(work.stored, work.out_layout(), to + i + j * apart, results[j]);
            layers.template store<Sweep<Op>::layered>(results[0], i);
        }
    }
}

/// Computes a run of one of the Terms, into its ring.
template <int Term, class Op, class Rings>
HALOGEN_INLINED void compute_term(const Sweep<Op>& work, const typename Op::Model& model,
                                  const CellRun<1>& run, const Rings& rings) {
    using M = typename Op::Model;
    using T = TermAt<M, Term>;
    HALOGEN_INDEPENDENT
    for (int i = 0; i < run.count; ++i) {
        const T values = ComputeTerm<M, Term, Op::stage>::apply(
            model, {}, Place(work.spacetime, run.wrapped[0] + Coord{i}, work.step),
            rings.reader(ArrayReader<M>{work.in, run.from + i}, i));
        for_each_index<0, slot_count<T>>([&](auto slot) HALOGEN_INLINED_LAMBDA {
            copy_number(*rings.template term<T, slot>({}, i),
                        boost::mp11::mp_at_c<SlotsOf<T>, slot>::of(values));
        });
    }
}

// For a model with lanes, in place of the two above.
template <class Op, int Rows, class Rings>
void sweep_vectors(const Sweep<Op>& work, const typename Op::Model& model, const CellRun<Rows>& run,
                   const Rings& rings);
template <int Term, class Op, class Rings>
void compute_term_vectors(const Sweep<Op>& work, const typename Op::Model& model,
                          const CellRun<1>& run, const Rings& rings);

}  // namespace halogen::detail::cpu
