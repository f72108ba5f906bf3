// halogen::math for Python's own numbers and arrays, so that they get a model's bits.

#include <cmath>

#include <halogen/core/numerics/math.hpp>
#include <halogen/core/numerics/random.hpp>

#include "bindings.hpp"

namespace halogen::python {
namespace {

/// The arrays are contiguous, and of one type and size.
template <class T, class... Infos>
void fill_from(const auto& function, const py::buffer_info& result, const Infos&... given) {
    for (py::ssize_t i = 0; i < result.size; ++i)
        static_cast<T*>(result.ptr)[i] = function(static_cast<const T*>(given.ptr)[i]...);
}

template <class... Buffers>
void bind_function(py::module_& module, const char* name, auto function) {
    module.def(name, [function](const py::buffer& result, const Buffers&... given) {
        const py::buffer_info info = result.request(true);
        if (info.itemsize == sizeof(float)) {
            fill_from<float>(function, info, given.request()...);
        } else {
            fill_from<double>(function, info, given.request()...);
        }
    });
}

/// What `initial` or `medium` draws in the cells from `first` on, each with its number in `draws`.
Bytes site_draws(std::uint64_t seed, bool of_medium, bool is_normal, Index first,
                 const py::buffer& draws) {
    const py::buffer_info numbers = draws.request();
    std::vector<double> values(numbers.size);
    for (Index i = 0; i < numbers.size; ++i) {
        const RandomKey key{seed, 0, of_medium ? medium_stage : initial_stage, first + i};
        const int draw = static_cast<const int*>(numbers.ptr)[i];
        values[i] = is_normal ? normal(key, draw) : uniform(key, draw);
    }
    return Bytes::of(values);
}

}  // namespace

void bind_numerics(py::module_& module) {
    module.def("site_draws", site_draws);
    using Array = py::buffer;
    bind_function<Array>(module, "exp", [](auto x) { return math::exp(x); });
    bind_function<Array>(module, "log", [](auto x) { return math::log(x); });
    bind_function<Array>(module, "sin", [](auto x) { return math::sin(x); });
    bind_function<Array>(module, "cos", [](auto x) { return math::cos(x); });
    bind_function<Array>(module, "tanh", [](auto x) { return math::tanh(x); });
    bind_function<Array>(module, "cbrt", [](auto x) { return math::cbrt(x); });
    bind_function<Array>(module, "tan", [](auto x) { return math::tan(x); });
    bind_function<Array>(module, "asin", [](auto x) { return math::asin(x); });
    bind_function<Array>(module, "acos", [](auto x) { return math::acos(x); });
    bind_function<Array>(module, "atan", [](auto x) { return math::atan(x); });
    bind_function<Array>(module, "sinh", [](auto x) { return math::sinh(x); });
    bind_function<Array>(module, "cosh", [](auto x) { return math::cosh(x); });
    bind_function<Array>(module, "erf", [](auto x) { return math::erf(x); });
    bind_function<Array>(module, "expm1", [](auto x) { return math::expm1(x); });
    bind_function<Array>(module, "log1p", [](auto x) { return math::log1p(x); });
    bind_function<Array>(module, "log10", [](auto x) { return math::log10(x); });
    bind_function<Array>(module, "sqrt", [](auto x) { return std::sqrt(x); });
    bind_function<Array, Array>(module, "atan2", [](auto y, auto x) { return math::atan2(y, x); });
    bind_function<Array, Array>(module, "pow", [](auto x, auto y) { return math::pow(x, y); });
    bind_function<Array, Array>(module, "hypot", [](auto x, auto y) { return math::hypot(x, y); });
    bind_function<Array, Array, Array>(module, "fma", [](auto... x) { return std::fma(x...); });
}

}  // namespace halogen::python
