#pragma once

// What the parts of the extension share. Only the package calls the extension: it checks the users'
// arguments, and gives them their types and defaults.

#include <exception>
#include <span>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <halogen/core/error.hpp>
#include <halogen/core/geometry/coord.hpp>

namespace pybind11::detail {

/// From a sequence of up to three, and to a tuple of three.
template <class T>
struct type_caster<halogen::Vec<T>> {
    PYBIND11_TYPE_CASTER(halogen::Vec<T>, const_name("tuple"));

    bool load(handle source, bool converts) {
        make_caster<std::vector<T>> list;
        if (!list.load(source, converts)) return false;
        std::vector<T>& all = list;
        if (all.size() > 3) return false;
        all.resize(3);
        value = {all[0], all[1], all[2]};
        return true;
    }
    static handle cast(halogen::Vec<T> vec, return_value_policy /*policy*/, handle /*parent*/) {
        return pybind11::make_tuple(vec.x, vec.y, vec.z).release();
    }
};

template <>
struct type_caster<halogen::Box> {
    PYBIND11_TYPE_CASTER(halogen::Box, const_name("tuple"));

    bool load(handle source, bool converts) {
        make_caster<std::array<halogen::Coord, 2>> corners;
        if (!corners.load(source, converts)) return false;
        const std::array<halogen::Coord, 2>& both = corners;
        value = {both[0], both[1]};
        return true;
    }
    static handle cast(const halogen::Box& box, return_value_policy /*policy*/, handle /*parent*/) {
        return pybind11::make_tuple(box.low, box.high).release();
    }
};

}  // namespace pybind11::detail

namespace halogen::python {

namespace py = pybind11;
using namespace detail;

/// For a call that may take long or wait for other ranks. Its arguments must not be Python's.
using Released = py::call_guard<py::gil_scoped_release>;

/// A Python function that any thread may call, copy and destroy without the interpreter's lock.
/// What it raises becomes an Error, with the Python exception nested in it.
class Callback {
public:
    Callback() = default;
    explicit Callback(const py::object& function) {
        if (function.is_none()) return;
        function_.reset(new py::object(function), [](py::object* held) {
            const py::gil_scoped_acquire lock;
            delete held;
        });
    }

    explicit operator bool() const { return function_ != nullptr; }

    template <class Result = void, class... Arguments>
    Result call(Arguments&&... arguments) const {
        const py::gil_scoped_acquire lock;
        try {
            return (*function_)(std::forward<Arguments>(arguments)...).template cast<Result>();
        } catch (const py::error_already_set& error) {
            // Other ranks and `run` get only this text, and whether input was at fault.
            const auto [text, is_input] =
                py::module_::import("halogen._errors")
                    .attr("for_engine")(error.value(), error.trace() ? error.trace() : py::none())
                    .template cast<std::pair<std::string, bool>>();
            if (is_input) std::throw_with_nested(InputError(text));
            std::throw_with_nested(Error(text));
        }
    }

private:
    std::shared_ptr<py::object> function_;
};

/// Memory that NumPy can use without a copy.
struct Bytes {
    std::vector<std::byte> data;

    template <class T>
    static Bytes of(const std::vector<T>& values) {
        const auto bytes = std::as_bytes(std::span(values));
        return {{bytes.begin(), bytes.end()}};
    }
};

/// Of a contiguous array, for as long as `info` lasts.
inline std::span<const std::byte> bytes_in(const py::buffer_info& info) {
    return {static_cast<const std::byte*>(info.ptr),
            static_cast<std::size_t>(info.size * info.itemsize)};
}

void bind_process(py::module_& module);
void bind_numerics(py::module_& module);
void bind_models(py::module_& module);
void bind_session(py::module_& module);
void bind_solver(py::module_& module);
void bind_tape(py::module_& module);
void bind_views(py::module_& module);
void bind_recorders(py::module_& module);
void bind_program(py::module_& module);

}  // namespace halogen::python
