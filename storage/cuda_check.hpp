#pragma once

// For code that calls the CUDA runtime itself. It declares nothing in a build without CUDA.

#if HALOGEN_HAS_CUDA

#include <cuda_runtime_api.h>

#include <halogen/storage/device/errors.hpp>

/// Makes the call, once. If it fails, clears the runtime's last error and throws CudaError, or
/// NoDevice where that is the cause.
#define HALOGEN_CUDA_CHECK(...) \
    ::halogen::detail::check_cuda((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/// For queries: false for cudaErrorNotReady, and otherwise true or as HALOGEN_CUDA_CHECK.
#define HALOGEN_CUDA_READY(...) \
    ::halogen::detail::check_ready((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace halogen::detail {

[[noreturn]] void throw_cuda_error(cudaError_t status, const char* call, const char* file,
                                   int line);

inline void check_cuda(cudaError_t status, const char* call, const char* file, int line) {
    if (status != cudaSuccess) throw_cuda_error(status, call, file, line);
}

inline bool check_ready(cudaError_t status, const char* call, const char* file, int line) {
    if (status == cudaErrorNotReady) return false;
    check_cuda(status, call, file, line);
    return true;
}

/// For destructors: drops a failure, so that the next launch is not blamed for it.
inline void ignore_cuda(cudaError_t status) noexcept {
    if (status != cudaSuccess) cudaGetLastError();
}

}  // namespace halogen::detail

#endif
