#pragma once

// Attributes of the host functions that a model's code is inlined into.

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || __FINITE_MATH_ONLY__
#error "-ffast-math and its parts make a model's results depend on how it is run: remove them."
#endif

#if defined(__clang__)
#define HALOGEN_SCALAR __attribute__((noinline))
#else
/// For code on whole structs, where g++'s vectoriser would make fused multiply-adds.
#define HALOGEN_SCALAR __attribute__((noinline, optimize("no-tree-vectorize", "fp-contract=off")))
#endif

#define HALOGEN_FLATTEN __attribute__((flatten))
/// For what a flattened function calls. clang flattens only one level, and g++ no function that is
/// marked so.
#if defined(__clang__)
#define HALOGEN_INLINED __attribute__((always_inline)) inline
#else
#define HALOGEN_INLINED
#endif
/// After the parameters of a lambda that a HALOGEN_FN calls, which flattening would not reach.
#define HALOGEN_INLINED_LAMBDA __attribute__((always_inline))
