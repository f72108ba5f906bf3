#pragma once

// Runs a *cell operation* on each cell of a box. It has `compute(spot)`, which only reads, and
// `store(spot, result)`. For a sum it also has `term(result)`. On a device, cell_kernel.cu makes it
// an ordinary operation on indices; on the host, each thread's rows are vectorised.

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/core/numerics/exact_sum.hpp>
#include <halogen/fields/memory/ops.hpp>
#include <halogen/solvers/ops/operators.hpp>

namespace halogen::detail {

/// A device's threads share so many sums, so that they seldom wait for each other.
inline constexpr int device_sums = 32;

/// With `Sums`, it adds to `sums`. cell_kernel.cu lists the operations.
template <bool Sums, class Op>
void run_cells_on_device(const Op& op, const Box& box, const Strides& layout, ExactSum* sums,
                         const Stream& stream);

/// Feeds one thread's rows of terms to an Accumulator's lanes.
class RowSum {
public:
    static constexpr int longest = 256;

    /// Adds the first `count` terms. It overwrites them, and the rest up to `longest`.
    void add(double* terms, int count);
    /// At the end, adds its sum to one that the threads share.
    void add_to(ExactSum& shared);

private:
    static constexpr int lanes = 16;

    Accumulator<lanes> lanes_;
    ExactSum rest_;
};

template <bool Sums, class Op>
[[gnu::flatten]] void run_rows(const Op op, const Box box, const Strides layout, RowSum& sum) {
    double terms[RowSum::longest];
    for_each_cell(with_range(box, 0, box.low.x, box.low.x + 1), [&](Coord first) {
        for (int count = 0; first.x < box.high.x; first.x += count) {
            count = std::min(box.high.x - first.x, RowSum::longest);
            const Index start = layout.index(first);
            HALOGEN_INDEPENDENT
            for (int i = 0; i < count; ++i) {
                const Spot at{{first.x + i, first.y, first.z}, start + i, layout};
                const auto result = op.compute(at);
                op.store(at, result);
                if constexpr (Sums) terms[i] = Op::term(result);
            }
            if constexpr (Sums) sum.add(terms, count);
        }
    });
}

template <bool Sums, class Op>
void run_cells_on_host(const Op& op, const Box& box, const Strides& layout, ExactSum* sum,
                       int threads) {
    in_parallel_over(box, threads, [&](const Box& part) {
        RowSum own;
        run_rows<Sums>(op, part, layout, own);
        if constexpr (Sums) own.add_to(*sum);
    });
}

/// It does not wait for a device. `sums` is for sum_cells.
template <bool Sums = false, class Op>
void run_cells(const Op& op, const Box& box, const Strides& layout, const Workspace& workspace,
               ExactSum* sums = nullptr) {
    if (box.empty()) return;
    if constexpr (HALOGEN_HAS_CUDA)
        if (workspace.space() == Space::device)
            return run_cells_on_device<Sums>(op, box, layout, sums, workspace.stream());
    run_cells_on_host<Sums>(op, box, layout, sums, workspace.threads());
}

/// Collective. Calls `add` with `count * parts` empty sums in the cells' memory. Returns `count`
/// totals, each of `parts` consecutive sums on all ranks.
std::vector<double> exact_totals(const Communicator& ranks, Workspace& workspace, Index count,
                                 int parts, const std::function<void(ExactSum*)>& add);

/// Collective.
template <class Op>
double sum_cells(const Op& op, const Box& box, const Strides& layout, Workspace& workspace,
                 const Communicator& ranks) {
    return exact_totals(
        ranks, workspace, 1, workspace.space() == Space::device ? device_sums : 1,
        [&](ExactSum* sums) { run_cells<true>(op, box, layout, workspace, sums); })[0];
}

}  // namespace halogen::detail
