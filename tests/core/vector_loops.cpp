#include "vector_loops.hpp"

#include <halogen/core/numerics/math.hpp>
#include <halogen/core/numerics/random.hpp>

using namespace halogen;

template <class T>
void vector_math(const T* x, const T* y, T* out, long count) {
    for (long i = 0; i < count; ++i) out[i] = math::exp(x[i]);
    for (long i = 0; i < count; ++i) out[count + i] = math::log(x[i]);
    for (long i = 0; i < count; ++i) out[2 * count + i] = math::sin(x[i]);
    for (long i = 0; i < count; ++i) out[3 * count + i] = math::cos(x[i]);
    for (long i = 0; i < count; ++i) out[4 * count + i] = math::tanh(x[i]);
    for (long i = 0; i < count; ++i) out[5 * count + i] = math::atan2(y[i], x[i]);
    for (long i = 0; i < count; ++i) out[6 * count + i] = math::pow(x[i], y[i]);
    for (long i = 0; i < count; ++i) out[7 * count + i] = math::cbrt(x[i]);
}

template void vector_math(const float*, const float*, float*, long);
template void vector_math(const double*, const double*, double*, long);

void vector_draws(double* uniform, double* normal, int count) {
    for (int i = 0; i < count; ++i) uniform[i] = detail::uniform({7, 3, 0, i}, 1);
    for (int i = 0; i < count; ++i) normal[i] = detail::normal({7, 3, 0, i}, 1);
}
