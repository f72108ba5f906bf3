#pragma once

#ifdef __CUDACC__
#define HALOGEN_HOST_DEVICE __host__ __device__
#else
#define HALOGEN_HOST_DEVICE
#endif

/// Marks a function that runs on every back end: `update`, and all that it calls.
#define HALOGEN_FN HALOGEN_HOST_DEVICE __attribute__((always_inline)) inline

// Marks each function that calls the user's code. For an unmarked callee, nvcc gives a HALOGEN_FN
// caller only a warning, which it hides in an installed header, and then drops the call.
#ifdef __CUDA_ARCH__
#define HALOGEN_DETAIL_CALLER __device__ __attribute__((always_inline)) inline
#else
#define HALOGEN_DETAIL_CALLER HALOGEN_FN
#endif

/// Put before a loop with constant bounds, so that its offsets and indices become constants.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define HALOGEN_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define HALOGEN_UNROLL _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 128")
#else
#define HALOGEN_UNROLL _Pragma("GCC unroll 128")
#endif

/// Before a loop on the host whose iterations do not depend on each other.
#if defined(__clang__)
#define HALOGEN_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__CUDACC__)
#define HALOGEN_INDEPENDENT _Pragma("nv_diag_suppress 1675") _Pragma("GCC ivdep")
#else
#define HALOGEN_INDEPENDENT _Pragma("GCC ivdep")
#endif
