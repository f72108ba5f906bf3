#pragma once

// The tilings of a model with few numbers a cell. Timing picks among them.

#include <algorithm>
#include <array>

#include <halogen/simulators/stepping/cuda/fused/tiling.hpp>
#include <halogen/simulators/stepping/cuda/registers.hpp>

namespace halogen::detail::cuda {

/// How many of its 255 registers a thread may hold from turn to turn, as tuned on an H100. It needs
/// the others for the slice that it computes, and more of them where runs are wide.
inline constexpr int most_held = 160, most_held_in_wide_runs = 144;
/// A thread that holds no more than these leaves room for 16 warps, or for 12, on a multiprocessor.
inline constexpr int held_with_16_warps = 64, held_with_12_warps = 96;
/// A larger cell leaves no registers for a second level.
inline constexpr int most_registers_a_cell = 24;

/// Estimates the registers that a thread holds from one slice to the next, for each fused step.
template <class M>
constexpr int registers_per_step(int run, int rows) {
    using T = Traits<M>;
    constexpr int r = T::radius, cell = count_registers<typename T::Cell>();
    constexpr int held = T::dims == 1 ? 0 : 2 * r;
    int per_stage = held * rows * run * cell;
    // A cell of many numbers is as a rule a lattice's, which reads each in one direction only.
    if (T::diagonals && slot_count<typename T::Cell> <= 4)
        per_stage = held * (rows + (T::dims == 3 ? 2 * r : 0)) * (run + 2 * r) * cell;
    if (T::diagonals && T::dims == 3) per_stage += rows * run * cell;
    const int carried =
        (T::remembers ? cell * std::min(T::stages, 2) : 0) + count_registers<typename T::Medium>();
    per_stage += held / 2 * rows * run * carried;
    return std::max(per_stage * T::stages, 1);
}

/// The most steps that fit `budget` registers and leave most of the tile useful.
template <class M>
constexpr Tiling deepest(Tiling tiling, int budget, int most_steps) {
    using T = Traits<M>;
    constexpr int reach = std::max(T::radius * T::stages, 1);
    int steps = std::min({most_steps, declared_max_fused_steps<M>(),
                          budget / registers_per_step<M>(tiling.run, tiling.rows),
                          32 * tiling.run / 8 / reach});
    if (T::dims == 3)
        steps = tiling.rows < T::radius || T::radius == 0
                    ? 0
                    : std::min(steps, tiling.warps * tiling.rows / 8 / reach);
    if (steps > 4) steps -= steps % 2;
    tiling.steps = steps * T::stages >= 2 ? steps : 0;
    tiling.align = tiling.run;
    tiling.is_light = true;
    return tiling;
}

/// Up to two tilings, the deeper first. Timing picks between them and single stages.
template <class M>
constexpr std::array<Tiling, 2> choose_light_tilings() {
    using T = Traits<M>;
    constexpr int cell =
        count_registers<typename T::Cell>() + count_registers<typename T::Medium>();
    if (cell > most_registers_a_cell || T::layered != 0 || declared_max_fused_steps<M>() == 0)
        return {};
    Tiling deep;
    if (T::dims == 3) {
        // As many warps as the windows leave registers for: a large tile wastes less on its rim.
        if (!T::diagonals && cell <= 2)
            deep = deepest<M>({.run = 2, .rows = 4, .warps = 16 / cell, .ring = 2},
                              held_with_16_warps * cell, 4);
        if (deep.steps == 0)
            deep = deepest<M>({.run = 2, .rows = 2, .warps = 8, .ring = 2}, most_held, 4);
    } else {
        // More steps of several numbers make a loop that overflows the instruction cache.
        const int most = slot_count<typename T::Cell> > 1 ? 6 : 8;
        deep = deepest<M>({.run = 4, .ring = 3}, most_held_in_wide_runs, most);
        // Narrow runs waste more on the margins, but leave room for twice the warps.
        const Tiling narrow = deepest<M>({.run = 2, .ring = 5}, most_held, most);
        // A run of 32 bytes takes two loads, and runs at half the speed on an H100.
        bool has_doubles = false;
        const auto note = [&](auto slot) {
            has_doubles = has_doubles || sizeof(typename decltype(slot)::Type) == 8;
        };
        for_each_slot<typename T::Cell>(note);
        for_each_slot<typename T::Medium>(note);
        if (has_doubles ? narrow.steps > 0 : deep.steps < 3 && narrow.steps > deep.steps)
            deep = narrow;
    }
    Tiling shallow = deep;
    shallow.steps = deep.steps == 6 ? 4 : deep.steps / 2;
    if (shallow.steps * T::stages < 2) shallow.steps = 0;
    for (Tiling* tiling : {&deep, &shallow}) {
        const int held = tiling->steps * registers_per_step<M>(tiling->run, 1);
        if (T::dims < 3 && held <= held_with_12_warps)
            tiling->blocks = held <= held_with_16_warps ? 16 : 12;
        // So much work for each slice covers a fetch sooner.
        if (T::dims == 2 && tiling->run == 4 && held > held_with_16_warps) tiling->ring = 2;
    }
    return {deep, shallow};
}

}  // namespace halogen::detail::cuda
