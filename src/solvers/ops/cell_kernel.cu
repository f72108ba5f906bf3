#include <halogen/fields/op_kernel.cuh>
#include <halogen/solvers/ops/cell_loop.hpp>
#include <halogen/solvers/ops/cycle.hpp>
#include <halogen/solvers/ops/gradient.hpp>
#include <halogen/solvers/ops/sums.hpp>
#include <halogen/solvers/ops/transfer.hpp>

namespace halogen::detail {
namespace {

constexpr unsigned block_width = 64, block_rows = 4;

/// The cells that a thread computes before it stores any, so that their loads overlap and merge.
template <class Op>
constexpr int cells_at_once() {
    if constexpr (requires { Op::cells_at_once; })
        return Op::cells_at_once;
    else
        return 4;
}

__device__ __noinline__ void spill_rarely(ExactSum* sum, double rest) { sum->add_atomically(rest); }

__device__ void add_term(Accumulator<>& own, double term, ExactSum* shared) {
    if (const double rest = own.add(term); rest != 0) spill_rarely(shared, rest);
}

/// All threads of the warp must call it.
__device__ void flush_warp(Accumulator<>& own, unsigned lane, ExactSum* shared) {
    for (unsigned apart = 16; apart > 0; apart /= 2) {
        const double high = __shfl_down_sync(~0U, own.high[0], apart);
        const double low = __shfl_down_sync(~0U, own.low[0], apart);
        if (lane >= apart) continue;
        add_term(own, high, shared);
        add_term(own, low, shared);
    }
    if (lane > 0) return;
    spill_rarely(shared, own.high[0]);
    spill_rarely(shared, own.low[0]);
}

/// Turns an operation on cells into one on indices. An index is a thread, which takes `length`
/// cells along the slowest axis, and a block's threads are a tile of `block_width` by `block_rows`.
template <bool Sums, class Op>
struct OverCells {
    Op op;
    Box box;
    Strides layout;
    int length;
    uint2 blocks;
    ExactSum* sums;

    __device__ __forceinline__ void operator()(Index i) const {
        constexpr int along = Op::dims - 1, at_once = cells_at_once<Op>();
        constexpr std::uint64_t tile = std::uint64_t{block_width} * block_rows;
        const auto block = static_cast<unsigned>(static_cast<std::uint64_t>(i) / tile);
        const auto thread = static_cast<unsigned>(static_cast<std::uint64_t>(i) % tile);
        const unsigned line = block / blocks.x;
        Coord first{static_cast<int>(block % blocks.x * block_width + thread % block_width),
                    static_cast<int>(line % blocks.y * block_rows + thread / block_width),
                    static_cast<int>(line / blocks.y)};
        first[along] *= length;
        first = first + box.low;
        const int end =
            box.contains(first) ? min(first[along] + length, box.high[along]) : first[along];

        ExactSum* shared = sums + block % device_sums;
        Accumulator<> sum;
        const auto take = [&]<int Count>() {
            const Spot at{first, layout.index(first), layout};
            decltype(op.compute(at)) results[Count];
#pragma unroll
            for (int k = 0; k < Count; ++k) results[k] = op.compute(at.beside(along, k));
#pragma unroll
            for (int k = 0; k < Count; ++k) op.store(at.beside(along, k), results[k]);
            if constexpr (Sums)
#pragma unroll
                for (int k = 0; k < Count; ++k) add_term(sum, Op::term(results[k]), shared);
            first[along] += Count;
        };
#pragma unroll 1
        while (first[along] + at_once <= end) take.template operator()<at_once>();
        if constexpr (at_once > 1)
#pragma unroll 1
            while (first[along] < end) take.template operator()<1>();
        if constexpr (Sums) flush_warp(sum, thread % 32, shared);
    }
};

}  // namespace

template <bool Sums, class Op>
inline constexpr unsigned block_threads<OverCells<Sums, Op>> = block_width * block_rows;

template <bool Sums, class Op>
void run_cells_on_device(const Op& op, const Box& box, const Strides& layout, ExactSum* sums,
                         const Stream& stream) {
    // A long run pays for the end of a sum, but a small box needs all the threads that it can get.
    constexpr Index large = 1 << 23;
    const int length = (box.count() < large ? 1 : Sums ? 8 : 2) * cells_at_once<Op>();
    Coord threads = box.size();
    threads[Op::dims - 1] = ceil_div(threads[Op::dims - 1], length);
    const uint2 blocks{ceil_div<unsigned>(threads.x, block_width),
                       ceil_div<unsigned>(threads.y, block_rows)};
    run_on_device(OverCells<Sums, Op>{op, box, layout, length, blocks, sums},
                  Index{blocks.x} * blocks.y * threads.z * block_width * block_rows, stream);
}

#define HALOGEN_OP(sums, ...)                                                               \
    template void run_cells_on_device<sums>(const __VA_ARGS__&, const Box&, const Strides&, \
                                            ExactSum*, const Stream&)
#define HALOGEN_OPS_OF_MATRIX(Cycle, Exact, Coarse)             \
    HALOGEN_OP(false, Relax<Cycle>);                            \
    HALOGEN_OP(true, Relax<Cycle>);                             \
    HALOGEN_OP(false, Evaluate<Residuals<Cycle>, Cycle::dims>); \
    HALOGEN_OP(false, Restrict<Residuals<Cycle>, Coarse>);      \
    HALOGEN_OP(true, Turn<Exact>);                              \
    HALOGEN_OP(true, Descend<Exact, Cycle>);                    \
    HALOGEN_OP(true, StartResidual<Exact, Cycle>);              \
    HALOGEN_OP(true, FeedCycle<Cycle>)
// NOLINTBEGIN(bugprone-macro-parentheses): it is a template's argument.
#define HALOGEN_OPS_OF_GRID(Dims)                                                            \
    HALOGEN_OPS_OF_MATRIX(UniformMatrix<Dims>, UniformFluxMatrix<Dims>, StoredMatrix<Dims>); \
    HALOGEN_OPS_OF_MATRIX(StoredMatrix<Dims>, FluxMatrix<Dims>, StoredMatrix<Dims>);         \
    HALOGEN_OPS_OF_MATRIX(ShortSeparable<Dims>, LongSeparable<Dims>, ShortSeparable<Dims>);  \
    HALOGEN_OP(false, Evaluate<Corrected, Dims>);                                            \
    HALOGEN_OP(false, Restrict<Plain<float>, StoredMatrix<Dims>>);                           \
    HALOGEN_OP(false, Restrict<Plain<float>, ShortSeparable<Dims>>)
// NOLINTEND(bugprone-macro-parentheses)

template <int Dims>
using ShortSeparable = SeparableMatrix<Dims, float>;
template <int Dims>
using LongSeparable = SeparableMatrix<Dims, double>;

HALOGEN_OPS_OF_GRID(2);
HALOGEN_OPS_OF_GRID(3);
HALOGEN_OP(true, Moment);
HALOGEN_OP(true, WeightedSum);
HALOGEN_OP(false, Adjust);
HALOGEN_OP(false, AddInflow);
HALOGEN_OP(false, Import);
HALOGEN_OP(false, Export);
HALOGEN_OP(false, Discretise);
HALOGEN_OP(false, Coarsen<Equation>);
HALOGEN_OP(false, Coarsen<StoredTerms>);
HALOGEN_OP(false, SumDiagonal<Equation>);
HALOGEN_OP(false, SumDiagonal<StoredTerms>);
HALOGEN_OP(false, ClassifyCell);
HALOGEN_OP(false, CopyFromBehind);
template void run_on_device(const SumSegment&, Index, const Stream&);
template void run_on_device(const LowerSegment&, Index, const Stream&);

}  // namespace halogen::detail
