#include "bindings.hpp"

PYBIND11_MODULE(_engine, module) {
    using namespace halogen::python;
    // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 asks for this type.
    py::register_local_exception_translator([](std::exception_ptr failure) {
        const auto raise = [](const char* type, const std::string& message) {
            const auto text = py::reinterpret_steal<py::object>(
                PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
            PyErr_SetObject(py::module_::import("halogen._errors").attr(type).ptr(), text.ptr());
        };
        try {
            if (failure) std::rethrow_exception(failure);
        } catch (const halogen::InputError& error) {
            raise("InputError", error.what());
        } catch (const halogen::Error& error) {
            raise("Error", error.what());
        }
    });
    py::class_<Bytes>(module, "Bytes", py::buffer_protocol()).def_buffer([](Bytes& bytes) {
        bytes.data.reserve(1);  // So that it has an address.
        return py::buffer_info(reinterpret_cast<std::uint8_t*>(bytes.data.data()),
                               std::ssize(bytes.data));
    });
    bind_process(module);
    bind_numerics(module);
    bind_models(module);
    bind_session(module);
    bind_views(module);
    bind_recorders(module);
    bind_program(module);
}
