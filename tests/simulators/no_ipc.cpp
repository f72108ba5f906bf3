// The linker's --wrap puts this in the way of the CUDA runtime.

#include "simulators/no_ipc.hpp"

#include <cuda_runtime_api.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" cudaError_t __real_cudaIpcOpenMemHandle(void**, cudaIpcMemHandle_t, unsigned);

extern "C" cudaError_t __wrap_cudaIpcOpenMemHandle(void** data, cudaIpcMemHandle_t handle,
                                                   unsigned flags) {
    return test::NoIpc::is_on ? cudaErrorInvalidValue
                              : __real_cudaIpcOpenMemHandle(data, handle, flags);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
