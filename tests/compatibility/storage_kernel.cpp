// The part of compatibility_storage that nvcc compiles, where there is CUDA.

#include <type_traits>

#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/storage.hpp>

#include "check.hpp"

#if HALOGEN_HAS_CUDA

static_assert(std::is_convertible_v<const halogen::Stream&, cudaStream_t>);
static_assert(std::is_convertible_v<const halogen::Event&, cudaEvent_t>);
static_assert(std::is_convertible_v<const halogen::Graph&, cudaGraph_t>);

__global__ void number(halogen::View<int, 2, halogen::Space::device> table) {
    table(threadIdx.x, blockIdx.x) = static_cast<int>(100 * blockIdx.x + threadIdx.x);
}

void check_cuda_errors() {
    HALOGEN_CUDA_CHECK(cudaSuccess);
    int code = 0;
    try {
        HALOGEN_CUDA_CHECK(cudaErrorInvalidValue);
    } catch (const halogen::CudaError& error) {
        code = error.code();
    }
    CHECK(code == cudaErrorInvalidValue);
}

void check_kernel() {
    halogen::CUDAArray<int> table(256);
    halogen::HostBuffer<int> column(8);
    const halogen::Stream stream;

    number<<<8, 32, 0, stream>>>(table.view(32, 8));
    HALOGEN_CUDA_CHECK(cudaGetLastError());
    deep_copy(column.view(), subview(table.view(32, 8), 5, halogen::all), stream);
    stream.wait();
    CHECK(column[0] == 5 && column[7] == 705);
}

#else

void check_cuda_errors() {}
void check_kernel() {}

#endif
