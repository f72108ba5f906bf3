#pragma once

/// Loops compiled as models are, to compare with scalar calls. `out` receives `count` values each
/// of exp(x), log(x), sin(x), cos(x), tanh(x), atan2(y, x), pow(x, y) and cbrt(x).
template <class T>
void vector_math(const T* x, const T* y, T* out, long count);

/// Draw 1 of the first `count` cells with seed 7, at step 3 and stage 0.
void vector_draws(double* uniform, double* normal, int count);
