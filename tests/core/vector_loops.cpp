#include "vector_loops.hpp"

#include <halogen/core/numerics/math.hpp>
#include <halogen/core/numerics/random.hpp>

using namespace halogen;

template <class T>
void vector_math(const T* xs, const T* ys, T* out, long count) {
#define LOOP(name, arguments, bound)                   \
    for (long i = 0; i < count; ++i) {                 \
        [[maybe_unused]] const T x = xs[i], y = ys[i]; \
        out[i] = math::name arguments;                 \
    }                                                  \
    out += count;
    FOR_EACH_MATH_FUNCTION(LOOP)
#undef LOOP
}

template void vector_math(const float*, const float*, float*, long);
template void vector_math(const double*, const double*, double*, long);

void vector_draws(double* uniform, double* normal, int count) {
    for (int i = 0; i < count; ++i) uniform[i] = detail::uniform({7, 3, 0, i}, 1);
    for (int i = 0; i < count; ++i) normal[i] = detail::normal({7, 3, 0, i}, 1);
}
