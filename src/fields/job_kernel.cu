#include <halogen/fields/blend.hpp>
#include <halogen/fields/points/point_jobs.hpp>
#include <halogen/fields/reduce/along_job.hpp>
#include <halogen/fields/sum_jobs.hpp>
#include <halogen/storage/cuda_check.hpp>

namespace halogen::detail {
namespace {

template <class Job>
__global__ void job_kernel(const __grid_constant__ Job job, Index count) {
    const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) job(i);
}

}  // namespace

template <class Job>
void run_on_device(const Job& job, Index count, const Stream& stream) {
    constexpr Index threads = 128;
    job_kernel<<<static_cast<unsigned>(ceil_div(count, threads)), threads, 0, stream>>>(job, count);
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

template void run_on_device(const Emission&, Index, const Stream&);
template void run_on_device(const Gather&, Index, const Stream&);
template void run_on_device(const Collect&, Index, const Stream&);
template void run_on_device(const Transform&, Index, const Stream&);
template void run_on_device(const Average&, Index, const Stream&);
template void run_on_device(const Covary&, Index, const Stream&);
template void run_on_device(const Blend&, Index, const Stream&);
template void run_on_device(const ReduceAlong&, Index, const Stream&);

}  // namespace halogen::detail
