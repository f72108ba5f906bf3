#pragma once

// In 3-D, a heavy stage's tile lies in many short pieces of memory, of which the processor's own
// prefetching loses track. Asking for them in time makes such a stage a tenth to a fifth faster.

#include <halogen/simulators/stepping/cpu/planes.hpp>

namespace halogen::detail::cpu {

/// A lattice reads a number where it streams from, and perhaps where it bounces back.
inline constexpr int few_reads = 2;

/// Whether Op has rings, or streams many numbers as a lattice does. Other stages are bound by their
/// loads, which prefetches would add to.
template <class Op>
constexpr bool prefetches() {
    using M = typename Op::Model;
    constexpr int many = 12;
    int streamed = 0;
    for (int n = 0; n < slot_count<typename M::Cell>; ++n)
        if (stage_plan<M, Op::stage>.of[n].reads <= few_reads) ++streamed;
    return Traits<M>::dims == 3 && Traits<M>::layered == 0 &&
           (has_planes<Op>() || streamed >= many);
}

/// Asks for what the cells after the one at `index` will read and write, and for the slice that the
/// rings take next. It must be inlined at once, or g++ drops the call as one without effect.
template <class Op>
HALOGEN_FN void prefetch_ahead(const Sweep<Op>& work, Index index) {
    using M = typename Op::Model;
    constexpr int bytes_ahead = 128, into_second_cache = 2;
    const ArrayReader<M> arrays{work.in, index};
    const auto ask_after = [](const void* at) HALOGEN_INLINED_LAMBDA {
        __builtin_prefetch(static_cast<const char*>(at) + bytes_ahead);
    };
    for_each_index<0, StagePlan<M, Op::stage>::numbers>([&](auto n) HALOGEN_INLINED_LAMBDA {
        constexpr Extent read = stage_plan<M, Op::stage>.of[n];
        if constexpr (read.reads > few_reads && has_planes<Op>())
            __builtin_prefetch(arrays.template address<n>({0, 0, read.newest() + 1}), 0,
                               into_second_cache);
        else if constexpr (read.reads > 0 && read.reads <= few_reads)
            ask_after(arrays.template address<n>({0, read.all.rows.high, read.newest()}));
        if constexpr (n < slot_count<typename M::Cell>)
            if (has_field(Sweep<Op>::stored, NumberAt<M, n>::field))
                ask_after(work.out.at(NumberAt<M, n>{}, work.in.layout, index));
    });
}

}  // namespace halogen::detail::cpu
