#pragma once

// The ways in which a model takes single stages on a GPU. Timing picks among them.

#include <halogen/simulators/stepping/cuda/parts.hpp>
#include <halogen/simulators/stepping/cuda/stage/active_cells.cuh>
#include <halogen/simulators/stepping/cuda/stage/planes.cuh>
#include <halogen/simulators/stepping/cuda/stage/sweep.cuh>

namespace halogen::detail::cuda {

/// Sets those of `kernels`, which has one for each stage, that fall to a part.
template <class M, class Part, class KernelOf>
void set_stages(std::vector<Kernel>& kernels, [[maybe_unused]] KernelOf kernel_of) {
    kernels.resize(Traits<M>::stages);
    for_each_index<0, Traits<M>::stages>([&](auto stage) {
        if constexpr (Part::has(stage)) kernels[stage] = kernel_of(stage);
    });
}

/// Which kernels are worth compiling. The thresholds were tuned on an H100.
template <class M, class = std::make_integer_sequence<int, Traits<M>::stages>>
struct Ways;

template <class M, int... Stage>
struct Ways<M, std::integer_sequence<int, Stage...>> {
    using T = Traits<M>;
    static constexpr int registers = count_registers<typename T::Cell>(T::layered);

    /// Two small cells a thread share enough reads to make up for having half the threads.
    static constexpr int rows = registers <= 4 ? 2 : 1;
    /// A thread needs about six registers for each that its cell takes.
    static constexpr int threads = T::dims < 3 || registers > 24 ? 256
                                   : registers > 16              ? 384
                                   : registers > 12 || rows > 1  ? 512
                                                                 : 768;
    template <int Which>
    using Shared = PlaneShape<M, Which, true, rows, threads>;
    /// Loads from the cache take long, so a thread gets all the registers that it can have.
    template <int Which>
    using Cached = PlaneShape<M, Which, false, 1, 256>;

    template <int Which>
    static constexpr int term_calls() {
        int calls = 0;
        for (int term = medium_term_count<M>; term < term_count<M>; ++term)
            calls += term_places<M, Which>.count(term);
        return calls;
    }

    static constexpr bool has_terms = Update<M, 0>::stores_terms;
    static constexpr bool is_wide = T::dims == 3 && T::radius > 1 && registers > 1;
    static constexpr bool reads_much = is_wide && (stage_plan<M, Stage>.reads_much() || ...);

    static constexpr bool shares = [] {
        if constexpr (T::dims > 1 && (has_terms || is_wide))
            return (Shared<Stage>::layout.fits(4) && ...) &&
                   (has_terms || ((Shared<Stage>::layout.copied > 0) || ...));
        return false;
    }();
    static constexpr bool caches = reads_much && !has_terms;
    /// With more calls of terms than this, computing them again is not worth timing.
    static constexpr int most_term_calls = 6;
    /// Whether to compute each cell from memory alone, with its terms wherever they are read.
    static constexpr bool is_direct = [] {
        if constexpr (has_terms)
            return !shares || ((term_calls<Stage>() <= most_term_calls) && ...);
        return !(caches && DeclaresReads<M>);
    }();
};

template <class M, class Part>
void add_ways(std::vector<StageKernels>& ways) {
    using W = Ways<M>;
    std::size_t next = 0;
    const auto add = [&](auto kernel_of, const char* name, int shape) {
        if (next == ways.size()) ways.push_back({{}, name, shape});
        set_stages<M, Part>(ways[next++].stages, kernel_of);
    };
    if constexpr (W::is_direct && HasActive<M>) {
        const auto kernel_of = [](auto stage) { return &run_active_cells<Update<M, stage>>; };
        add(kernel_of, "single stages, on lists of active cells", 0);
        add(kernel_of, "single stages, on lists of active cells by rows", 1);
    }
    // Where arithmetic binds, those lists are never slower.
    if constexpr (W::is_direct && (!HasActive<M> || declared_max_fused_steps<M>() > 0))
        add([](auto stage) { return &sweep<Update<M, stage>>; }, StageKernels{}.name, 0);
    if constexpr (W::shares) {
        const auto kernel_of = [](auto stage) {
            return &run_planes<typename W::template Shared<stage>>;
        };
        constexpr std::array<const char*, plane_shapes> names{
            "single stages, with planes in shared memory",
            "single stages, with smaller planes in shared memory",
            "single stages, with half planes in shared memory"};
        for (int shape = 0; shape < (Traits<M>::dims == 3 ? plane_shapes : 1); ++shape)
            add(kernel_of, names[shape], shape);
    }
    if constexpr (W::caches)
        add([](auto stage) { return &run_planes<typename W::template Cached<stage>>; },
            "single stages, with planes in the cache", 2);
}

}  // namespace halogen::detail::cuda
