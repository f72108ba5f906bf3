#include <halogen/solvers/cell_loop.hpp>
#include <halogen/solvers/cycle_jobs.hpp>
#include <halogen/solvers/gradient_jobs.hpp>
#include <halogen/solvers/setup_jobs.hpp>
#include <halogen/storage/cuda_check.hpp>

namespace halogen::detail {
namespace {

constexpr int block_width = 64, block_rows = 4;

/// Their loads all come before their stores, and so overlap and merge.
template <class Job>
constexpr int cells_at_once() {
    if constexpr (requires { Job::cells_at_once; })
        return Job::cells_at_once;
    else
        return 4;
}

/// A thread's share of an exact sum.
class ThreadSum {
public:
    __device__ explicit ThreadSum(ExactSum* shared) : shared_(shared) {}

    __device__ void add(double term) {
        if (const double rest = two_sum(low_, two_sum(high_, term)); rest != 0) spill(rest);
    }

    /// All threads of the warp must call it.
    __device__ void finish() {
        const unsigned lane = threadIdx.x % 32;
        for (unsigned apart = 16; apart > 0; apart /= 2) {
            const double high = __shfl_down_sync(~0U, high_, apart);
            const double low = __shfl_down_sync(~0U, low_, apart);
            if (lane >= apart) continue;
            add(high);
            add(low);
        }
        if (lane > 0) return;
        spill(high_);
        spill(low_);
    }

private:
    __device__ void spill(double rest) const { spill_to(shared_, rest); }

    __device__ __noinline__ static void spill_to(ExactSum* sum, double rest) {
        ExactSum::split(rest, [sum](int word, Index amount) {
            atomicAdd(reinterpret_cast<unsigned long long*>(sum->data + word),
                      static_cast<unsigned long long>(amount));
        });
    }

    ExactSum* shared_;
    double high_ = 0, low_ = 0;
};

/// A thread takes `length` cells along the slowest axis.
template <bool Sums, class Job>
__global__ void __launch_bounds__(block_width* block_rows)
    cell_kernel(const __grid_constant__ Job job, const Box box,
                const __grid_constant__ Strides layout, const int length, const uint2 blocks,
                ExactSum* sums) {
    constexpr int along = Job::dims - 1, at_once = cells_at_once<Job>();
    const unsigned line = blockIdx.x / blocks.x;
    Coord first{static_cast<int>(blockIdx.x % blocks.x * block_width + threadIdx.x),
                static_cast<int>(line % blocks.y * block_rows + threadIdx.y),
                static_cast<int>(line / blocks.y)};
    first[along] *= length;
    first = first + box.low;
    const int end =
        box.contains(first) ? min(first[along] + length, box.high[along]) : first[along];

    ThreadSum sum(sums + blockIdx.x % device_sums);
    const auto take = [&]<int Count>() {
        const Spot at{first, layout.index(first), layout};
        decltype(job.compute(at)) results[Count];
#pragma unroll
        for (int k = 0; k < Count; ++k) results[k] = job.compute(at.beside(along, k));
#pragma unroll
        for (int k = 0; k < Count; ++k) job.store(at.beside(along, k), results[k]);
        if constexpr (Sums)
#pragma unroll
            for (int k = 0; k < Count; ++k) sum.add(Job::term(results[k]));
        first[along] += Count;
    };
#pragma unroll 1
    while (first[along] + at_once <= end) take.template operator()<at_once>();
    if constexpr (at_once > 1)
#pragma unroll 1
        while (first[along] < end) take.template operator()<1>();
    if constexpr (Sums) sum.finish();
}

}  // namespace

template <bool Sums, class Job>
void run_cells_on_device(const Job& job, const Box& box, const Strides& layout, ExactSum* sums,
                         const Stream& stream) {
    // A long run pays for the end of a sum, but a small box needs all the threads that it can get.
    constexpr Index large = 1 << 23;
    const int length = (box.count() < large ? 1 : Sums ? 8 : 2) * cells_at_once<Job>();
    Coord threads = box.size();
    threads[Job::dims - 1] = ceil_div(threads[Job::dims - 1], length);
    const uint2 blocks{ceil_div<unsigned>(threads.x, block_width),
                       ceil_div<unsigned>(threads.y, block_rows)};
    cell_kernel<Sums>
        <<<blocks.x * blocks.y * threads.z, dim3(block_width, block_rows), 0, stream>>>(
            job, box, layout, length, blocks, sums);
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

#define HALOGEN_JOB(sums, ...)                                                              \
    template void run_cells_on_device<sums>(const __VA_ARGS__&, const Box&, const Strides&, \
                                            ExactSum*, const Stream&)
#define HALOGEN_JOBS_OF_MATRIX(Dims, Cycle, Exact)        \
    HALOGEN_JOB(false, Relax<Cycle, Plain<float>>);       \
    HALOGEN_JOB(true, Relax<Cycle, Plain<float>>);        \
    HALOGEN_JOB(false, Relax<Cycle, Corrected>);          \
    HALOGEN_JOB(false, Evaluate<Residuals<Cycle>, Dims>); \
    HALOGEN_JOB(false, Restrict<Residuals<Cycle>, Dims>); \
    HALOGEN_JOB(true, Turn<Exact>);                       \
    HALOGEN_JOB(true, Descend<Exact, Cycle, float>);      \
    HALOGEN_JOB(true, Descend<Exact, Cycle, double>)

template <int Dims>
using ShortUniform = UniformMatrix<float, Dims>;
template <int Dims>
using LongUniform = UniformMatrix<double, Dims>;

HALOGEN_JOBS_OF_MATRIX(2, ShortUniform<2>, LongUniform<2>);
HALOGEN_JOBS_OF_MATRIX(3, ShortUniform<3>, LongUniform<3>);
HALOGEN_JOBS_OF_MATRIX(2, StoredMatrix<2>, FluxMatrix<2>);
HALOGEN_JOBS_OF_MATRIX(3, StoredMatrix<3>, FluxMatrix<3>);
HALOGEN_JOB(false, Restrict<Plain<float>, 2>);
HALOGEN_JOB(false, Restrict<Plain<float>, 3>);
HALOGEN_JOB(true, Moment);
HALOGEN_JOB(false, Adjust);
HALOGEN_JOB(false, Import);
HALOGEN_JOB(false, Export);
HALOGEN_JOB(false, Discretise);
HALOGEN_JOB(false, Coarsen<Equation>);
HALOGEN_JOB(false, Coarsen<StoredTerms>);
HALOGEN_JOB(false, SumDiagonal<Equation>);
HALOGEN_JOB(false, SumDiagonal<StoredTerms>);
HALOGEN_JOB(false, AddFaces);

}  // namespace halogen::detail
