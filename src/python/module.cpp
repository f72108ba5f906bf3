#include "bindings.hpp"

namespace halogen::python {
namespace {

/// Raises the Python exception that is nested in `error`, however deeply. False if there is none.
bool raise_python_cause(const std::exception& error) {
    const auto* nested = dynamic_cast<const std::nested_exception*>(&error);
    if (nested == nullptr || !nested->nested_ptr()) return false;
    try {
        nested->rethrow_nested();
    } catch (const py::error_already_set& cause) {
        PyErr_Restore(cause.type().inc_ref().ptr(), cause.value().inc_ref().ptr(),
                      cause.trace().inc_ref().ptr());
        return true;
    } catch (const std::exception& cause) {
        return raise_python_cause(cause);
    }
}

/// Raises a callback's own exception if that is the cause, and otherwise the package's type for it.
// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 asks for this type.
void translate_error(std::exception_ptr failure) {
    try {
        if (failure) std::rethrow_exception(failure);
    } catch (const Error& error) {
        if (raise_python_cause(error)) return;
        const char* type =
            dynamic_cast<const InputError*>(&error) != nullptr ? "InputError" : "Error";
        const std::string message = error.what();
        const auto text = py::reinterpret_steal<py::object>(
            PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
        PyErr_SetObject(py::module_::import("halogen._errors").attr(type).ptr(), text.ptr());
    }
}

}  // namespace
}  // namespace halogen::python

PYBIND11_MODULE(_engine, module) {
    using namespace halogen::python;
    py::register_local_exception_translator(translate_error);
    py::class_<Bytes>(module, "Bytes", py::buffer_protocol()).def_buffer([](Bytes& bytes) {
        bytes.data.reserve(1);  // So that it has an address.
        return py::buffer_info(reinterpret_cast<std::uint8_t*>(bytes.data.data()),
                               std::ssize(bytes.data));
    });
    bind_process(module);
    bind_numerics(module);
    bind_models(module);
    bind_session(module);
    bind_tape(module);
    bind_solver(module);
    bind_views(module);
    bind_recorders(module);
    bind_program(module);
}
