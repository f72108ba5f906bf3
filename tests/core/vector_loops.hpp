#pragma once

/// Gives X each function's name, its arguments, and its greatest error in ulp.
#define FOR_EACH_MATH_FUNCTION(X) \
    X(exp, (x), 2)                \
    X(log, (x), 2)                \
    X(sin, (x), 2)                \
    X(cos, (x), 2)                \
    X(tanh, (x), 2)               \
    X(cbrt, (x), 1)               \
    X(tan, (x), 3)                \
    X(asin, (x), 3)               \
    X(acos, (x), 2)               \
    X(atan, (x), 2)               \
    X(sinh, (x), 2)               \
    X(cosh, (x), 2)               \
    X(erf, (x), 2)                \
    X(expm1, (x), 2)              \
    X(log1p, (x), 2)              \
    X(log10, (x), 1)              \
    X(atan2, (y, x), 2)           \
    X(pow, (x, y), 1)             \
    X(hypot, (x, y), 2)

/// Loops compiled as models are, to compare with scalar calls. `out` receives `count` values of
/// each of those functions in turn.
template <class T>
void vector_math(const T* xs, const T* ys, T* out, long count);

/// Draw 1 of the first `count` cells with seed 7, at step 3 and stage 0.
void vector_draws(double* uniform, double* normal, int count);
