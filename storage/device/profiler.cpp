#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/device/profiler.hpp>

#if HALOGEN_HAS_CUDA
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#endif

namespace halogen {

#if HALOGEN_HAS_CUDA

void start_profiler() {
    if (device_count() > 0) HALOGEN_CUDA_CHECK(cudaProfilerStart());
}

void stop_profiler() {
    if (device_count() > 0) HALOGEN_CUDA_CHECK(cudaProfilerStop());
}

NvtxRange::NvtxRange(const char* name) noexcept { nvtxRangePushA(name); }
NvtxRange::~NvtxRange() { nvtxRangePop(); }

#else

void start_profiler() {}
void stop_profiler() {}
NvtxRange::NvtxRange(const char*) noexcept {}
NvtxRange::~NvtxRange() = default;

#endif

}  // namespace halogen
