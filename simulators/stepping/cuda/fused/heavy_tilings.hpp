#pragma once

// The tilings of a model with many numbers a cell, which registers bind. Timing picks among them.

#include <halogen/simulators/stepping/cuda/fused/tiling.hpp>

namespace halogen::detail::cuda {

/// Whether to rate a model's tilings by its access table. A light tiling is better for a few
/// numbers a cell. It is also better without `reads`, as only the compiler then knows what is read.
template <class M>
inline constexpr bool is_heavy =
    Traits<M>::layered != 0 || (DeclaresReads<M> && slot_count<typename M::Cell> > 2);

/// Estimates a thread's registers: for what it holds or waits for, for its results, and the rest.
template <class Flow, class Reads>
constexpr int registers_for(const Flow& flow, const Reads& reads, const Tiling& tiling) {
    constexpr int for_addresses = 24;
    int held = 0, most_written = 0;
    for (int source = from_previous; source < flow.levels; ++source) {
        int written = 0;
        for (int n = 0; n < flow.numbers; ++n) {
            if (source >= 0 && flow.source(source + 1, n) == source)
                written += ceil_div(reads.of[n].bytes, 4);
            for (int row = -flow.row_reach; row < tiling.rows + flow.row_reach; ++row) {
                const int slices = flow.window(source, n, row, tiling.rows).size();
                held += ceil_div(reads.of[n].bytes * tiling.run, 4) *
                        (source < 0 ? slices : std::max(slices - 1, 0));
            }
        }
        most_written = std::max(most_written, written);
    }
    return held + 3 * most_written * tiling.run * tiling.rows / 2 + for_addresses;
}

struct RatedTiling {
    Tiling tiling;
    double gain = 0;  ///< A guess at its speed, in no unit.
};

/// The best so far for each number of warps that share a multiprocessor's registers.
struct HeavyContest {
    static constexpr std::array<int, 3> warps{16, 12, 8};
    /// A tile that is mostly margin computes more than its saved traffic is worth.
    static constexpr double least_useful_share = 0.45;
    /// Somewhat under the 227 KB that a block can have on an H100.
    static constexpr int most_shared_bytes = 200 << 10;
    /// The shares of the speed that are left, as tuned on an H100: with too few warps to hide the
    /// loads, with loads of one number each, and with loads that can start only late in a turn.
    static constexpr double with_eight_warps = 0.8, with_single_loads = 0.7, with_late_loads = 0.85;

    std::array<RatedTiling, 3> best{RatedTiling{}, RatedTiling{},
                                    RatedTiling{}};  // See ClosedRange.

    /// A load into a register that is spilled waits for its value, which can cost two thirds of the
    /// speed. So the estimate must fit.
    template <class Flow, class Reads>
    constexpr void enter(const Flow& flow, const Reads& reads, int dims, Tiling tiling) {
        const int needed = registers_for(flow, reads, tiling);
        for (std::size_t i = 0; i < warps.size(); ++i) {
            const int budget = std::min(round_down(2048 / warps[i], 8), 255);
            if (needed > budget) continue;
            (dims == 3 ? tiling.warps : tiling.blocks) = warps[i];
            tiling.ahead = std::min(needed + 8 > budget ? flow.levels : 1, flow.levels - 1);
            const Tile tile = tile_of(tiling, flow);
            const double useful =
                1.0 * tile.width * tile.height / (32 * tiling.run * tiling.warps * tiling.rows);
            if (tile.width <= 0 || useful < least_useful_share ||
                2 * exchanged_bytes(flow, reads, tiling, flow.levels, 0, 0) > most_shared_bytes)
                continue;
            const double gain = tiling.steps * useful * useful *
                                (warps[i] == 8 ? with_eight_warps : 1) *
                                (tiling.run == 1 ? with_single_loads : 1) *
                                (tiling.ahead > 3 ? with_late_loads : 1);
            if (gain > best[i].gain) best[i] = {tiling, gain};
        }
    }
};

template <class M, bool Layered, int Steps>
constexpr void enter_shapes(HeavyContest& contest) {
    using T = Traits<M>;
    constexpr FieldMask absent = Layered ? 0 : T::layered;
    constexpr int levels = Steps * T::stages;
    // More would overflow the instruction cache. In 2-D, cells of many numbers fill it sooner.
    constexpr int most_levels =
        T::dims == 3 ? 8 : std::max(T::stages, slot_count<typename T::Cell> <= 6 ? 8 : 4);
    if constexpr (levels >= 2 && levels <= most_levels && Steps <= declared_max_fused_steps<M>())
        // A tile that cuts through 32 bytes of memory is slow, but less so than wasted arithmetic.
        for (const int run : std::array{2, 1})
            for (int rows = 1; rows <= (T::dims == 3 ? 2 : 1); ++rows)
                contest.enter(dataflow<M, absent, Steps>, number_reads<M, absent>, T::dims,
                              {.steps = Steps,
                               .run = run,
                               .rows = rows,
                               .align = T::dims < 3 && Steps == 1 ? 4 : 8});
}

/// The best shape of so many steps, or of any number for 0, for each number of warps; best first.
template <class M, bool Layered, int Steps>
constexpr std::array<RatedTiling, 3> rate_shapes() {
    constexpr int most_numbers = 96;
    HeavyContest contest;
    if constexpr (is_heavy<M> && boost::mp11::mp_size<NumbersOf<M>>::value <= most_numbers)
        [&]<int... Each>(std::integer_sequence<int, Each...> /*steps*/) {
            (enter_shapes<M, Layered, Steps == 0 ? Each : Steps>(contest), ...);
        }(std::conditional_t<Steps == 0, std::integer_sequence<int, 1, 2, 3, 4>,
                             std::integer_sequence<int, 0>>{});
    std::sort(contest.best.begin(), contest.best.end(),
              [](const RatedTiling& a, const RatedTiling& b) { return a.gain > b.gain; });
    return contest.best;
}

/// Up to two tilings, the deeper first. In 3-D they differ in their registers, in case the estimate
/// errs, and otherwise in their steps, in case arithmetic binds. With layers there is one, as it
/// takes two kernels, and the one for the layers sets the steps.
template <class M, bool Layered>
constexpr std::array<Tiling, 2> choose_heavy_tilings() {
    constexpr double worth_timing = 0.75;  // Of the best one's guessed speed.
    constexpr auto rated = rate_shapes<M, Traits<M>::layered != 0, 0>();
    constexpr Tiling best = rated[0].tiling, next = rated[1].tiling;
    if constexpr (Traits<M>::layered != 0 && !Layered && best.steps > 0)
        return {rate_shapes<M, false, best.steps>()[0].tiling};
    else if constexpr (Traits<M>::layered == 0 && Traits<M>::dims < 3 && best.steps > 1)
        return {best, rate_shapes<M, false, best.steps / 2>()[0].tiling};
    else if (Traits<M>::layered == 0 && Traits<M>::dims == 3 &&
             rated[1].gain > worth_timing * rated[0].gain)
        return best.steps < next.steps ? std::array{next, best} : std::array{best, next};
    else
        return {best};
}

}  // namespace halogen::detail::cuda
