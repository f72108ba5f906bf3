#pragma once

// Runs a *job* on each cell of a box. A job has `compute(spot)`, which only reads, and
// `store(spot, result)`. For a sum it also has `term(result)`.

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/core/numerics/exact_sum.hpp>
#include <halogen/fields/memory/parallel.hpp>
#include <halogen/fields/memory/workspace.hpp>
#include <halogen/solvers/operators.hpp>

namespace halogen::detail {

/// A device's threads share so many sums, so that they seldom wait for each other.
inline constexpr int device_sums = 32;

/// With `Sums`, it adds to `sums`. cell_kernel.cu lists the jobs.
template <bool Sums, class Job>
void run_cells_on_device(const Job& job, const Box& box, const Strides& layout, ExactSum* sums,
                         const Stream& stream);

/// An exact sum that takes its terms in vectors.
class RowSum {
public:
    static constexpr int longest = 256;

    /// It overwrites the `longest` terms, of which the first `count` count.
    void add(double* terms, int count);
    ExactSum finish();

private:
    static constexpr int lanes = 16;

    double high_[lanes]{}, low_[lanes]{};
    ExactSum rest_;
};

template <bool Sums, class Job>
[[gnu::flatten]] void run_cells_on_host(const Job job, const Box box, const Strides layout,
                                        RowSum& sum) {
    double terms[RowSum::longest];
    for_each_cell(with_range(box, 0, box.low.x, box.low.x + 1), [&](Coord first) {
        for (int count = 0; first.x < box.high.x; first.x += count) {
            count = std::min(box.high.x - first.x, RowSum::longest);
            const Index start = layout.index(first);
            HALOGEN_INDEPENDENT
            for (int i = 0; i < count; ++i) {
                const Spot at{{first.x + i, first.y, first.z}, start + i, layout};
                const auto result = job.compute(at);
                job.store(at, result);
                if constexpr (Sums) terms[i] = Job::term(result);
            }
            if constexpr (Sums) sum.add(terms, count);
        }
    });
}

/// It does not wait for a device.
template <class Job>
void run_cells(const Job& job, const Box& box, const Strides& layout, const Workspace& workspace) {
    if (box.empty()) return;
    if constexpr (HALOGEN_HAS_CUDA)
        if (workspace.space() == Space::device)
            return run_cells_on_device<false>(job, box, layout, nullptr, workspace.stream());
    in_parallel_over(box, workspace.threads(), [&](const Box& part) {
        RowSum unused;
        run_cells_on_host<false>(job, part, layout, unused);
    });
}

/// Collective. The exact sum of all ranks' terms, from what gives a part of a box's on the host,
/// and what queues all of them on a device.
double exact_total(const Communicator& ranks, Workspace& workspace, const Box& box,
                   const std::function<void(const Box&, RowSum&)>& on_host,
                   const std::function<void(ExactSum*)>& on_device);

/// Collective.
template <class Job>
double sum_cells(const Job& job, const Box& box, const Strides& layout, Workspace& workspace,
                 const Communicator& ranks) {
    return exact_total(
        ranks, workspace, box,
        [&](const Box& part, RowSum& sum) { run_cells_on_host<true>(job, part, layout, sum); },
        [&]([[maybe_unused]] ExactSum* sums) {
            if constexpr (HALOGEN_HAS_CUDA)
                run_cells_on_device<true>(job, box, layout, sums, workspace.stream());
        });
}

}  // namespace halogen::detail
