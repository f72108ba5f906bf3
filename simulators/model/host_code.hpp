#pragma once

// Attributes of the host functions that a model's code is inlined into.

#if defined(__clang__)
#define HALOGEN_SCALAR __attribute__((noinline))
#define HALOGEN_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
/// For code on whole structs, where g++'s vectoriser would make fused multiply-adds.
#define HALOGEN_SCALAR __attribute__((noinline, optimize("no-tree-vectorize", "fp-contract=off")))
/// Before a loop whose iterations do not depend on each other.
#if defined(__CUDACC__)
#define HALOGEN_INDEPENDENT _Pragma("nv_diag_suppress 1675") _Pragma("GCC ivdep")
#else
#define HALOGEN_INDEPENDENT _Pragma("GCC ivdep")
#endif
#endif

#define HALOGEN_FLATTEN __attribute__((flatten))
